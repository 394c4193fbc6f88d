import { Select, Text } from '@mantine/core';
import { useGranting } from './granting.js';

const TENANT = 'tenant';

export interface GrantChoice {
  role: string;
  workspaceId: string | null;
}

/** No role yet, in the widest scope where the viewer may give one by this permission. */
export function useBlankGrant(permission: string): GrantChoice {
  return { role: '', workspaceId: useGranting().offers(permission)[0]?.id ?? null };
}

interface Props {
  permission: string;
  value: GrantChoice;
  onChange(this: void, value: GrantChoice): void;
  /** For a row below headings. */
  hideLabels?: boolean;
}

export function GrantFields({ permission, value, onChange, hideLabels }: Props) {
  const { offers, holds } = useGranting();
  const scopes = offers(permission);
  const roles = scopes.find(({ id }) => id === value.workspaceId)?.roles ?? [];
  const named = (label: string) => (hideLabels ? { 'aria-label': label } : { label });

  function move(scope: string | null) {
    const workspaceId = scope === TENANT ? null : scope;
    onChange({ workspaceId, role: holds(value.role, workspaceId) ? value.role : '' });
  }

  return (
    <>
      <Select
        {...named('Role')}
        placeholder="Choose a role"
        required
        searchable
        allowDeselect={false}
        maxDropdownHeight={320}
        data={roles.map(({ name }) => name)}
        renderOption={({ option }) => (
          <div>
            {option.value}
            <Text size="xs" c="dimmed">
              {roles.find(({ name }) => name === option.value)?.description}
            </Text>
          </div>
        )}
        value={value.role || null}
        onChange={(role) => onChange({ workspaceId: value.workspaceId, role: role ?? '' })}
      />
      <Select
        {...named('Where')}
        allowDeselect={false}
        data={scopes.map(({ id, name }) => ({ value: id ?? TENANT, label: name }))}
        value={value.workspaceId ?? TENANT}
        onChange={move}
      />
    </>
  );
}
