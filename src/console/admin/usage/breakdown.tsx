import { Progress, SegmentedControl } from '@mantine/core';
import { useState } from 'react';
import { useRead } from '../../api/use-read.js';
import { graphql } from '../../generated/index.js';
import { useViewer } from '../../shell/viewer.js';
import { formatCost, formatCount, inWords } from '../../ui/format.js';
import { PagedTable } from '../../ui/paged-table.js';
import { Nothing } from '../parts/cells.js';
import { Part } from '../parts/part.js';
import { useFilters } from '../parts/use-filters.js';
import { type Measure, type Period, sum } from './measures.js';
import { useTotals } from './use-totals.js';
import { WorkspaceName } from './workspace-name.js';

const WORKFLOW = graphql(`
  query UsageWorkflowName($id: ID!) {
    workflow(id: $id) {
      name
    }
  }
`);
const DIMENSIONS = ['WORKSPACE', 'WORKFLOW', 'MODEL'] as const;
const ROWS = 15;

export function Breakdown({ period, measure }: { period: Period; measure: Measure }) {
  // Which workflows and models a tenant has is not for the operator to see.
  const isInside = !!useViewer().tenant;
  const [filters, change] = useFilters();
  const by = DIMENSIONS.find((dimension) => isInside && dimension === filters.by?.toUpperCase()) ?? 'WORKSPACE';
  const reading = useTotals(period, by);
  const [count, setCount] = useState(ROWS);
  const all = sum(reading.data ?? [], measure.of);
  const rows = reading.data
    ?.toSorted((a, b) => measure.of(b) - measure.of(a))
    .map((total) => ({ ...total, id: total.workspaceId ?? total.workflowId ?? total.model ?? '' }));

  return (
    <Part
      title="Breakdown"
      actions={
        isInside && (
          <SegmentedControl
            aria-label="Break down by"
            size="xs"
            data={DIMENSIONS.map((value) => ({ value, label: inWords(value) }))}
            value={by}
            onChange={(value) => change({ by: value.toLowerCase() })}
          />
        )
      }
    >
      <PagedTable
        pages={{
          ...reading,
          data: rows?.slice(0, count),
          more: rows && rows.length > count ? () => setCount(count + ROWS) : undefined,
        }}
        empty={<Nothing>No model was called in this month.</Nothing>}
        columns={[
          {
            title: inWords(by),
            cell: ({ id }) =>
              id === '' ? (
                'Trials, indexing and searches'
              ) : by === 'WORKSPACE' ? (
                <WorkspaceName id={id} />
              ) : by === 'WORKFLOW' ? (
                <WorkflowName id={id} />
              ) : (
                id
              ),
          },
          { title: 'Calls', cell: ({ calls }) => formatCount(calls) },
          { title: 'Tokens sent', cell: ({ inputTokens }) => formatCount(inputTokens) },
          { title: 'Tokens received', cell: ({ outputTokens }) => formatCount(outputTokens) },
          {
            title: 'Cost',
            cell: ({ costUsd, knownCostUsd }) =>
              costUsd == null
                ? knownCostUsd > 0
                  ? `At least ${formatCost(knownCostUsd)}`
                  : 'Unknown'
                : formatCost(costUsd),
          },
          {
            title: `Share of ${measure.label.toLowerCase()}`,
            cell: (total) => <Progress aria-label="Share" miw={100} value={all && (measure.of(total) / all) * 100} />,
          },
        ]}
      />
    </Part>
  );
}

/** Usage outlives a workflow, and may be read without it. */
function WorkflowName({ id }: { id: string }) {
  const { data, loading } = useRead(WORKFLOW, { id });
  return loading ? '…' : (data?.workflow?.name ?? id);
}
