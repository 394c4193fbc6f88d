import '@mantine/charts/styles.css';
import { BarChart, LineChart } from '@mantine/charts';
import { Box, Center, SegmentedControl, Table, Text } from '@mantine/core';
import { useState } from 'react';
import { TitledCard } from '../ui/titled-card.js';

type Row<Key extends string> = { label: string } & Record<Key, number | null>;

interface Props<Key extends string> {
  title: string;
  description?: string;
  /** What the rows are, such as "Day". */
  of: string;
  /** `ranking` has a bar across for each row, and the others a place along the foot. */
  shape: 'columns' | 'lines' | 'ranking';
  rows: Row<NoInfer<Key>>[];
  series: { name: Key; label: string; color: string }[];
  format(this: void, value: number | null): string;
  /** The values are whole numbers, so the axis has no others. */
  whole?: boolean;
  /** Shown if every value is zero or missing. */
  empty: string;
}

const HEIGHT = 240;

/** A chart, whose figures can also be read as a table. */
export function ChartCard<Key extends string>(props: Props<Key>) {
  const { title, description, of, rows, series, format, empty } = props;
  const [view, setView] = useState('Chart');
  const isEmpty = rows.every((row) => series.every(({ name }) => !row[name]));
  return (
    <TitledCard
      title={title}
      description={description}
      actions={
        !isEmpty && (
          <SegmentedControl size="xs" aria-label="Show as" data={['Chart', 'Table']} value={view} onChange={setView} />
        )
      }
    >
      {isEmpty ? (
        <Center h={HEIGHT}>
          <Text size="sm" c="dimmed">
            {empty}
          </Text>
        </Center>
      ) : view === 'Chart' ? (
        <Chart {...props} />
      ) : (
        <Box h={HEIGHT} tabIndex={0} style={{ overflow: 'auto' }}>
          <Table
            stickyHeader
            verticalSpacing={4}
            horizontalSpacing="xs"
            aria-label={title}
            data={{
              head: [of, ...series.map(({ label }) => label)],
              body: (props.shape === 'ranking' ? rows : rows.toReversed()).map((row) => [
                row.label,
                ...series.map(({ name }) => format(row[name])),
              ]),
            }}
          />
        </Box>
      )}
    </TitledCard>
  );
}

function Chart<Key extends string>({ shape, rows, series, format, whole }: Props<Key>) {
  const shared = {
    h: HEIGHT,
    data: rows,
    dataKey: 'label',
    series,
    valueFormatter: format,
    withLegend: series.length > 1,
    legendProps: { verticalAlign: 'bottom', itemSorter: null },
    tickLine: 'none',
    accessibilityLayer: true,
  } as const;
  const axes = { xAxisProps: { minTickGap: 24 }, yAxisProps: { allowDecimals: !whole, width: 72 } };
  if (shape === 'lines')
    return <LineChart {...shared} {...axes} curveType="linear" connectNulls={false} dotProps={{ r: 2 }} />;
  if (shape === 'columns') return <BarChart {...shared} {...axes} type="stacked" maxBarWidth={32} />;
  return (
    <BarChart
      {...shared}
      orientation="vertical"
      gridAxis="y"
      maxBarWidth={14}
      yAxisProps={{ width: 110, interval: 0, tickFormatter: shorten }}
    />
  );
}

const shorten = (label: string) => (label.length > 15 ? `${label.slice(0, 14)}…` : label);
