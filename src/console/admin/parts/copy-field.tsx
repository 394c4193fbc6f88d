import { Button, Group, Text, TextInput } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { Check, Copy } from 'lucide-react';

export function CopyField({ label, value }: { label: string; value: string }) {
  // Not `CopyButton`, which hides a failure: a page served over plain HTTP has no clipboard.
  const { copy, copied, error } = useClipboard({ timeout: 1000 });
  return (
    <>
      <Group gap="xs" align="flex-end" wrap="nowrap">
        <TextInput
          label={label}
          value={value}
          readOnly
          flex={1}
          styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: 12 } }}
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
        <Button
          variant="default"
          data-autofocus
          onClick={() => copy(value)}
          leftSection={copied ? <Check size={16} /> : <Copy size={16} />}
        >
          {copied ? 'Copied' : 'Copy'}
        </Button>
      </Group>
      {error && (
        <Text role="alert" size="sm">
          The browser did not allow the copy. Select the text and copy it yourself.
        </Text>
      )}
    </>
  );
}
