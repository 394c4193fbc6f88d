import { Autocomplete, Button, Group, Pill, Select, TextInput } from '@mantine/core';
import { useState } from 'react';
import { useViewer } from '../../shell/viewer.js';
import { useFilters } from '../parts/use-filters.js';
import { type Entry, describeActor } from './entry.js';

const NONE = { action: null, workspace: null, from: null, to: null, actor: null, target: null };

export function AuditFilters({ entries }: { entries: Entry[] }) {
  const { workspaces } = useViewer();
  const [filters, change] = useFilters();
  const { action = '', workspace = null, actor, target } = filters;
  /** What is being typed into a field, which the address follows later. */
  const [typed, setTyped] = useState<Partial<Record<'action' | 'from' | 'to', string>>>({});
  const [first] = entries;
  const readable = workspaces.filter(({ permissions }) => permissions.includes('audit.read'));
  const pill = (name: string, text: string) => (
    <Pill
      size="md"
      mb={6}
      bg="var(--mantine-primary-color-light)"
      withRemoveButton
      removeButtonProps={{ 'aria-label': `Any ${name}`, 'aria-hidden': false, tabIndex: 0 }}
      onRemove={() => change({ [name]: null })}
    >
      {text}
    </Pill>
  );
  const day = (name: 'from' | 'to', label: string) => (
    <TextInput
      label={label}
      type="date"
      value={typed[name] ?? filters[name] ?? ''}
      onChange={({ currentTarget: { value } }) => (setTyped({ [name]: value }), change({ [name]: value }))}
      onBlur={() => setTyped({})}
    />
  );

  return (
    <Group gap="xs" align="flex-end">
      <Autocomplete
        label="Action"
        placeholder="Such as workflow.published"
        w={240}
        data={[...new Set(entries.map((entry) => entry.action))].toSorted()}
        value={typed.action ?? action}
        onChange={(value) => (setTyped({ action: value }), value === '' && change({ action: null }))}
        onOptionSubmit={(value) => change({ action: value })}
        onKeyDown={({ key, currentTarget }) =>
          key === 'Enter' &&
          !currentTarget.getAttribute('aria-activedescendant') &&
          change({ action: currentTarget.value.trim() })
        }
        onBlur={({ currentTarget }) => (change({ action: currentTarget.value.trim() }), setTyped({}))}
      />
      {readable.length > 0 && (
        <Select
          label="In workspace"
          placeholder="Any"
          clearable
          data={readable.map(({ id, name }) => ({ value: id, label: name }))}
          value={workspace}
          onChange={(value) => change({ workspace: value })}
        />
      )}
      {day('from', 'From')}
      {day('to', 'Until')}
      {actor && pill('actor', `By ${first ? describeActor(first.actor) : actor}`)}
      {target && pill('target', `To ${first?.targetName ?? target}`)}
      {Object.keys(NONE).some((name) => filters[name]) && (
        <Button variant="subtle" onClick={() => change(NONE)}>
          Clear filters
        </Button>
      )}
    </Group>
  );
}
