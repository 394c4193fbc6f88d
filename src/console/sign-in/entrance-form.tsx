import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Refusal } from '../api/use-action.js';
import { Refusals } from '../ui/refusals.js';

interface Props {
  submit: string;
  action: { busy: boolean; refusals: Refusal[] };
  onSubmit(this: void): unknown;
  children: ReactNode;
}

export function EntranceForm({ submit, action, onSubmit, children }: Props) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <Stack>
        {children}
        <Refusals refusals={action.refusals} />
        <Button type="submit" loading={action.busy} mt={4}>
          {submit}
        </Button>
      </Stack>
    </form>
  );
}
