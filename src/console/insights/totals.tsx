import { Paper, SimpleGrid, Text } from '@mantine/core';
import { formatCost, formatCount, formatDuration, formatShare } from '../ui/format.js';
import type { Insights } from './query.js';

/** A call to a model with no price leaves only a lower bound. */
export function describeCost({ costUsd, knownCostUsd }: { costUsd: number | null; knownCostUsd: number }): string {
  if (costUsd !== null) return formatCost(costUsd);
  return knownCostUsd > 0 ? `${formatCost(knownCostUsd)} or more` : 'Unknown';
}

export function Totals({ totals }: Pick<Insights, 'totals'>) {
  const { runs, completed, failed, cancelled, unfinished, p50Ms, p95Ms, costUsd } = totals;
  const ended = completed + failed;
  const figures = [
    ['Runs', formatCount(runs), `${formatCount(unfinished)} unfinished, ${formatCount(cancelled)} cancelled`],
    [
      'Failure rate',
      formatShare(ended ? failed / ended : null),
      `${formatCount(failed)} failed, ${formatCount(completed)} completed`,
    ],
    ['Median time', formatDuration(p50Ms), `95th percentile: ${formatDuration(p95Ms)}`],
    [
      'Total cost',
      describeCost(totals),
      costUsd === null ? 'A model has no price' : `${formatCost(costUsd / runs)} per run`,
    ],
  ];
  return (
    <SimpleGrid cols={{ base: 2, md: 4 }}>
      {figures.map(([title, figure, detail]) => (
        <Paper key={title} withBorder p="md" role="group" aria-label={title}>
          <Text size="xs" c="dimmed" fw={600}>
            {title}
          </Text>
          <Text fz={26} fw={600}>
            {figure}
          </Text>
          <Text size="xs" c="dimmed">
            {detail}
          </Text>
        </Paper>
      ))}
    </SimpleGrid>
  );
}
