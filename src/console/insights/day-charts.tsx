import { SimpleGrid } from '@mantine/core';
import { formatCost, formatCount, formatDuration } from '../ui/format.js';
import { ChartCard } from './chart-card.js';
import type { Insights } from './query.js';

const days = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

export const timeSeries = [
  { name: 'p50Ms' as const, label: 'Median', color: 'indigo.6' },
  { name: 'p95Ms' as const, label: '95th percentile', color: 'cyan.5' },
];

export function DayCharts({ insights: { byDay, totals } }: { insights: Insights }) {
  const rows = byDay.map(({ day, totals: ofDay }) => ({ label: days.format(new Date(day)), ...ofDay }));
  return (
    <>
      <ChartCard
        title="Runs by day"
        description="By the day on which they were created, in UTC"
        of="Day"
        shape="columns"
        rows={rows}
        series={[
          { name: 'completed', label: 'Completed', color: 'teal.6' },
          { name: 'failed', label: 'Failed', color: 'red.6' },
          { name: 'cancelled', label: 'Cancelled', color: 'gray.5' },
          { name: 'unfinished', label: 'Unfinished', color: 'blue.5' },
        ]}
        format={formatCount}
        whole
        empty="No runs"
      />
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <ChartCard
          title="Duration"
          description="From creation to the end, waits included"
          of="Day"
          shape="lines"
          rows={rows}
          series={timeSeries}
          format={formatDuration}
          empty="No run has finished"
        />
        <ChartCard
          title="Cost"
          description={
            totals.costUsd === null ? 'Without the runs that used a model with no price' : 'With that of child runs'
          }
          of="Day"
          shape="columns"
          rows={rows}
          series={[{ name: 'knownCostUsd', label: 'Cost', color: 'indigo.6' }]}
          format={formatCost}
          empty="No known cost"
        />
      </SimpleGrid>
    </>
  );
}
