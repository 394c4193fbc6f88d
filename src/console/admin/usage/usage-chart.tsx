import '@mantine/charts/styles.css';
import { CompositeChart } from '@mantine/charts';
import type { Measure, Total } from './measures.js';
import { accumulate } from './month.js';

const dayNames = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

interface Props {
  days: string[];
  totals: Total[];
  measure: Measure;
  budget: number | null | undefined;
}

export function UsageChart({ days, totals, measure, budget }: Props) {
  const amounts = new Map(totals.map((total) => [total.day ?? '', measure.of(total)]));
  const points = accumulate(days, amounts);
  return (
    <CompositeChart
      role="figure"
      aria-label={`${measure.label} by day`}
      h={300}
      data={points.map((point) => ({ ...point, day: dayNames.format(new Date(point.day)) }))}
      dataKey="day"
      series={[
        { name: 'total', label: 'So far', color: 'indigo.6', type: 'area' },
        { name: 'amount', label: 'That day', color: 'cyan.6', type: 'bar' },
      ]}
      curveType="linear"
      withDots={false}
      withLegend
      maxBarWidth={16}
      valueFormatter={measure.format}
      xAxisProps={{ minTickGap: 24, interval: 'equidistantPreserveStart' }}
      yAxisProps={{ width: 84, domain: [0, 'auto'] }}
      referenceLines={
        budget == null
          ? []
          : [
              {
                y: budget,
                label: `Monthly quota: ${measure.format(budget)}`,
                labelPosition: 'insideTopLeft',
                color: 'red.6',
                strokeDasharray: '6 4',
                ifOverflow: 'extendDomain',
              },
            ]
      }
    />
  );
}
