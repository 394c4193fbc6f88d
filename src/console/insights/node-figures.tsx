import { Badge, SimpleGrid, Table } from '@mantine/core';
import { NodeLink } from './node-link.js';
import { formatCount, formatDuration, formatShare } from '../ui/format.js';
import { TitledCard } from '../ui/titled-card.js';
import { ChartCard } from './chart-card.js';
import { timeSeries } from './day-charts.js';
import type { Insights } from './query.js';
import { describeCost } from './totals.js';

const RANKED = 8;

export function NodeFigures({ nodes }: Pick<Insights, 'nodes'>) {
  const highest = (key: 'p95Ms' | 'failureRate') =>
    nodes
      .filter((node) => node[key])
      .toSorted((a, b) => (b[key] ?? 0) - (a[key] ?? 0))
      .slice(0, RANKED)
      .map((node) => ({ label: node.nodeId, ...node }));

  return (
    <>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <ChartCard
          title="Time by node"
          description="The slowest, with retries and waits"
          of="Node"
          shape="ranking"
          rows={highest('p95Ms')}
          series={timeSeries}
          format={formatDuration}
          empty="No step took any time"
        />
        <ChartCard
          title="Failure by node"
          description="The share of steps that failed, handled or not"
          of="Node"
          shape="ranking"
          rows={highest('failureRate')}
          series={[{ name: 'failureRate', label: 'Failed', color: 'red.6' }]}
          format={formatShare}
          empty="No step failed"
        />
      </SimpleGrid>
      <TitledCard title="Nodes">
        <Table.ScrollContainer minWidth={640} type="native">
          <Table
            verticalSpacing={6}
            horizontalSpacing="xs"
            data={{
              head: ['Node', 'Steps', 'Median', '95th percentile', 'Failed', 'Retried', 'Cost'],
              body: nodes.map((node) => [
                <NodeName key="name" {...node} />,
                formatCount(node.steps),
                formatDuration(node.p50Ms),
                formatDuration(node.p95Ms),
                formatShare(node.failureRate),
                formatShare(node.retryRate),
                describeCost(node),
              ]),
            }}
          />
        </Table.ScrollContainer>
      </TitledCard>
    </>
  );
}

function NodeName({ nodeId, current }: { nodeId: string; current: boolean }) {
  if (current) return <NodeLink nodeId={nodeId} />;
  return (
    <>
      {nodeId} <Badge color="gray">Other versions</Badge>
    </>
  );
}
