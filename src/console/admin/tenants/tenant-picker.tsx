import { Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';
import { useRead } from '../../api/use-read.js';
import { TENANTS } from './queries.js';

type Tenant = { id: string; name: string; slug: string };

const optionOf = ({ id, name, slug }: Tenant) => ({ value: id, label: `${name} (${slug})` });

export function TenantPicker({
  value,
  onChange,
}: {
  value?: Tenant | null;
  onChange(this: void, id: string | null): void;
}) {
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(value && typed === optionOf(value).label ? '' : typed, 250);
  const { data, error, loading } = useRead(TENANTS, { search: search || null }, { keepsLast: true });
  const others = data?.tenants.nodes.filter(({ id }) => id !== value?.id) ?? [];
  return (
    <Select
      aria-label="Tenant"
      placeholder="Search tenants"
      w={280}
      searchable
      allowDeselect={false}
      nothingFoundMessage={loading ? 'Searching…' : (error ?? 'No tenant matches')}
      data={(value ? [value, ...others] : others).map(optionOf)}
      value={value?.id ?? null}
      onSearchChange={setTyped}
      onChange={onChange}
    />
  );
}
