import { Group, Text } from '@mantine/core';
import { CircleX, TriangleAlert } from 'lucide-react';
import type { Finding } from '../ir/finding.js';
import { Message } from './message.js';

/** `place` says where it is, such as a node's name. */
export function FindingLine({ finding: { severity, message, hint }, place }: { finding: Finding; place?: string }) {
  const [Icon, color, label] = severity === 'ERROR' ? [CircleX, 'red', 'Error'] : [TriangleAlert, 'orange', 'Warning'];
  return (
    <Group gap="xs" wrap="nowrap" align="flex-start" style={{ overflowWrap: 'anywhere' }}>
      <Icon
        size={16}
        role="img"
        aria-label={label}
        color={`var(--mantine-color-${color}-text)`}
        style={{ flex: 'none', marginTop: 2 }}
      />
      <div>
        <Text size="sm" fw={600}>
          {place}
        </Text>
        <Text size="sm">
          <Message text={message} />
        </Text>
        <Text size="xs" c="dimmed">
          <Message text={hint} />
        </Text>
      </div>
    </Group>
  );
}
