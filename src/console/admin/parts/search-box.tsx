import { TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { Search } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { useFilters } from './use-filters.js';

/** Keeps `?search=` a moment behind what is typed. */
export function SearchBox({ label }: { label: string }) {
  const [{ search = '' }, change] = useFilters();
  const input = useRef<HTMLInputElement>(null);
  const commit = useDebouncedCallback((text: string) => change({ search: text.trim() }), 250);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = search;
  }, [search]);
  return (
    <TextInput
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      w={280}
      leftSection={<Search size={16} />}
      onChange={({ currentTarget }) => commit(currentTarget.value)}
    />
  );
}
