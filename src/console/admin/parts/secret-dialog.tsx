import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { CopyField } from './copy-field.js';

interface Props {
  title: string;
  label: string;
  secret: string;
  onClose(this: void): void;
  children: ReactNode;
}

/** What it shows cannot be read again, so no stray click or key closes it. */
export function SecretDialog({ title, label, secret, onClose, children }: Props) {
  return (
    <Modal opened title={title} size="lg" onClose={onClose} closeOnClickOutside={false} closeOnEscape={false}>
      <Stack>
        <Text size="sm">
          {children} <b>Copy it now: it is shown only once.</b>
        </Text>
        <CopyField label={label} value={secret} />
        <Group justify="flex-end">
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Modal>
  );
}
