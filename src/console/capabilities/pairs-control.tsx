import { ActionIcon, Button, Group, Input, PasswordInput, Stack, TextInput } from '@mantine/core';
import { Plus, X } from 'lucide-react';
import type { ControlProps } from './fields.js';

/** Secrets by name, such as headers. Its value is a list of pairs, so that a name can be blank while it is typed. */
export function PairsControl({ label, description, placeholder, disabled, value, onChange }: ControlProps) {
  const pairs = (value ?? []) as [string, string][];
  const isRepeated = (name: string, at: number) => name !== '' && pairs.findIndex(([other]) => other === name) < at;
  return (
    <Input.Wrapper label={label} labelElement="div" description={description} role="group" aria-label={label}>
      <Stack gap={6} mt={6}>
        {pairs.map(([name, text], at) => (
          <Group key={at} gap={6} wrap="nowrap">
            <TextInput
              aria-label={`Name ${at + 1}`}
              placeholder="Name"
              flex={2}
              autoFocus={name === ''}
              required={text !== ''}
              ref={(element) => element?.setCustomValidity(isRepeated(name, at) ? 'This name is given twice.' : '')}
              value={name}
              onChange={({ currentTarget }) => onChange(pairs.with(at, [currentTarget.value, text]))}
            />
            <PasswordInput
              aria-label={`Value ${at + 1}`}
              placeholder="Value"
              autoComplete="new-password"
              flex={3}
              value={text}
              onChange={({ currentTarget }) => onChange(pairs.with(at, [name, currentTarget.value]))}
            />
            <ActionIcon
              variant="subtle"
              color="gray"
              aria-label={`Drop row ${at + 1}`}
              onClick={() => onChange(pairs.toSpliced(at, 1))}
            >
              <X size={16} />
            </ActionIcon>
          </Group>
        ))}
        <Group gap="xs">
          <Button
            variant="default"
            size="compact-sm"
            fw={400}
            leftSection={<Plus size={14} />}
            disabled={disabled}
            onClick={() => onChange([...pairs, ['', '']])}
          >
            Add
          </Button>
          {pairs.length === 0 && <Input.Placeholder fz="sm">{placeholder}</Input.Placeholder>}
        </Group>
      </Stack>
    </Input.Wrapper>
  );
}
