import { Button, Group, Modal, Stack } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';
import type { Refusal } from '../api/use-action.js';
import { Refusals } from './refusals.js';

interface Props {
  title: string;
  /** The words on its button. */
  submit: string;
  action: { busy: boolean; refusals: Refusal[] };
  onSubmit(this: void): unknown;
  onClose(this: void): void;
  /** For what cannot be undone. */
  danger?: boolean;
  size?: 'md' | 'lg' | 'xl';
  children: ReactNode;
}

/** A form, or a question to confirm. It is open for as long as it is rendered, and stays so if it is refused. */
export function FormDialog({ title, submit, action, onSubmit, onClose, danger, size, children }: Props) {
  useFocusGivenBack();
  return (
    <Modal opened onClose={onClose} title={title} size={size} closeOnClickOutside={false}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          // React would hand it on to a form that this dialog was opened from.
          event.stopPropagation();
          onSubmit();
        }}
      >
        <Stack>
          {children}
          <Refusals refusals={action.refusals} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" color={danger ? 'red' : undefined} loading={action.busy}>
              {submit}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

/** Mantine does it only for a dialog that stays rendered while it is closed. */
export function useFocusGivenBack(): void {
  const [opener] = useState(document.activeElement);
  useEffect(() => () => (opener instanceof HTMLElement ? opener.focus() : undefined), [opener]);
}
