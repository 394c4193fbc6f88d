import { Badge, Group, Stack, Text } from '@mantine/core';
import { inWords } from '../ui/format.js';
import { Message } from '../ui/message.js';
import { TitledCard } from '../ui/titled-card.js';
import { NodeLink } from './node-link.js';
import type { Insights } from './query.js';

export function Advice({ advice, version }: Pick<Insights, 'advice'> & { version: string | null }) {
  return (
    <TitledCard title="Advice" description={`About ${version ?? 'the live version'}`}>
      {advice.length === 0 ? (
        <Text size="sm" c="dimmed">
          Nothing stands out. A node gets advice only once 20 runs have reached it.
        </Text>
      ) : (
        <Stack role="list">
          {advice.map(({ kind, nodeId, message, hint }, index) => (
            <div key={index} role="listitem" style={{ overflowWrap: 'anywhere' }}>
              <Group gap="xs" mb={2}>
                <Badge color={kind === 'FAILING_NODE' ? 'red' : 'orange'}>{inWords(kind)}</Badge>
                <NodeLink nodeId={nodeId} />
              </Group>
              <Text size="sm">
                <Message text={message} />
              </Text>
              <Text size="sm" c="dimmed">
                <Message text={hint} />
              </Text>
            </div>
          ))}
        </Stack>
      )}
    </TitledCard>
  );
}
