import { ActionIcon, Button, Group, Input, Stack, TextInput } from '@mantine/core';
import { Plus, X } from 'lucide-react';
import { type GrantChoice, GrantFields } from '../roles/grant-fields.js';

type Mapping = GrantChoice & { group: string };

export function MappingsField({ value, onChange }: { value: Mapping[]; onChange(this: void, value: Mapping[]): void }) {
  return (
    <Input.Wrapper
      label="Roles by group"
      labelElement="div"
      description="Spell each group as the provider does. Dropping one takes its role away at once."
    >
      <Stack gap="xs" mt="xs">
        {value.map((mapping, index) => {
          const change = (changes: Partial<Mapping>) => onChange(value.with(index, { ...mapping, ...changes }));
          return (
            <Group key={index} gap="xs" wrap="nowrap" role="group" aria-label={`Mapping ${index + 1}`}>
              <Group gap="xs" grow flex={1} wrap="nowrap">
                <TextInput
                  aria-label="Group"
                  placeholder="Group"
                  required
                  value={mapping.group}
                  onChange={({ currentTarget }) => change({ group: currentTarget.value })}
                />
                <GrantFields permission="roles.grant" hideLabels value={mapping} onChange={change} />
              </Group>
              <ActionIcon
                variant="subtle"
                color="gray"
                aria-label="Drop"
                onClick={() => onChange(value.toSpliced(index, 1))}
              >
                <X size={16} />
              </ActionIcon>
            </Group>
          );
        })}
        <Button
          variant="subtle"
          size="compact-sm"
          w="fit-content"
          leftSection={<Plus size={14} />}
          onClick={() => onChange([...value, { group: '', role: '', workspaceId: null }])}
        >
          Add a group
        </Button>
      </Stack>
    </Input.Wrapper>
  );
}
