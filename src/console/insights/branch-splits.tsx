import { Group, Progress, SimpleGrid, Stack, Text } from '@mantine/core';
import type { BranchKind } from '../generated/graphql.js';
import { formatCount, formatShare } from '../ui/format.js';
import { TitledCard } from '../ui/titled-card.js';
import { NodeLink } from './node-link.js';
import type { Insights } from './query.js';

const exits: Partial<Record<BranchKind, { name: string; color: string }>> = {
  DEFAULT: { name: 'Otherwise', color: 'indigo' },
  NEXT: { name: 'Goes on', color: 'teal' },
  REJECTION: { name: 'Rejected', color: 'orange' },
  TIMEOUT: { name: 'Timed out', color: 'orange' },
  ERROR: { name: 'Failed', color: 'red' },
};

export function BranchSplits({ branches }: Pick<Insights, 'branches'>) {
  if (branches.length === 0) return null;
  return (
    <TitledCard title="How branches split" description="Which way the steps of each node with a choice went">
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl" verticalSpacing="lg">
        {[...Map.groupBy(branches, ({ nodeId }) => nodeId)].map(([nodeId, ways]) => (
          <Stack key={nodeId} gap="xs" role="group" aria-label={nodeId}>
            <div>
              <NodeLink nodeId={nodeId} />
            </div>
            {ways.map(({ exit, kind, label, current, taken, of, rate }, index) => (
              <div key={index}>
                <Group justify="space-between" wrap="nowrap" align="flex-end" mb={2}>
                  <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
                    {label ?? exits[kind]?.name ?? exit}
                    {!current && ' (other versions)'}
                  </Text>
                  <Text size="xs" c="dimmed" flex="none">
                    {formatCount(taken)} of {formatCount(of)} · {formatShare(rate)}
                  </Text>
                </Group>
                <Progress aria-hidden value={(rate ?? 0) * 100} color={current ? exits[kind]?.color : 'gray'} />
              </div>
            ))}
          </Stack>
        ))}
      </SimpleGrid>
    </TitledCard>
  );
}
