import { Alert } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { Refusal } from '../api/use-action.js';
import { Message } from './message.js';

export function Refusals({ refusals }: { refusals: Refusal[] }) {
  if (refusals.length === 0) return null;
  return (
    <Alert color="red" py="xs">
      {refusals.map(({ message }, index) => (
        <div key={index}>
          <Message text={message} />
        </div>
      ))}
    </Alert>
  );
}

/** For an action that has no form to show them in. */
export function announceRefusals(refusals: Refusal[]): void {
  for (const { message } of refusals)
    notifications.show({ color: 'red', message: <Message text={message} />, autoClose: 10_000 });
}
