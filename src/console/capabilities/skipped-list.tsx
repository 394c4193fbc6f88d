import { Alert, List } from '@mantine/core';
import { Message } from '../ui/message.js';
import type { Skipped } from './kind.js';

export function SkippedList({ skipped, onClose }: { skipped: Skipped[]; onClose(this: void): void }) {
  if (skipped.length === 0) return null;
  return (
    <Alert
      color="yellow"
      title="These did not become tools"
      withCloseButton
      closeButtonLabel="Dismiss"
      onClose={onClose}
    >
      <List size="sm" mah={240} style={{ overflowY: 'auto' }}>
        {skipped.map(({ name, reason }, index) => (
          <List.Item key={index}>
            <b>{name}</b>: <Message text={reason} />
          </List.Item>
        ))}
      </List>
    </Alert>
  );
}
