import { Alert, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Message } from '../ui/message.js';
import classes from './trace.module.css';

interface Props {
  error: { code: string; message: string; hint: string | null };
  children?: ReactNode;
}

export function Failure({ error: { code, message, hint }, children }: Props) {
  return (
    <Alert color="red" p="xs" className={classes.text}>
      <Text size="xs" ff="monospace" fw={600} c="var(--mantine-color-red-light-color)">
        {code}
      </Text>
      <Text size="sm">
        <Message text={message} />
      </Text>
      {hint && (
        <Text size="sm" mt={4}>
          <b>Hint:</b> <Message text={hint} />
        </Text>
      )}
      {children}
    </Alert>
  );
}
