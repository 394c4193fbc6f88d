import { Anchor, Badge, Button, Group, Text } from '@mantine/core';
import { Activity, RefreshCw } from 'lucide-react';
import { useRef, useState } from 'react';
import { Link } from 'react-router';
import type { ListedRunsFragment } from '../generated/graphql.js';
import { paths } from '../shell/paths.js';
import { useViewer, useWorkspace } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatCost, formatCount, formatDuration, formatTime } from '../ui/format.js';
import { type Column, PagedTable } from '../ui/paged-table.js';
import { RowButton } from '../ui/row-button.js';
import { StatusBadge } from '../ui/status-badge.js';
import { CancelDialog } from './cancel-dialog.js';
import { TRIGGERS, readFilter } from './run-filter.js';
import { useLiveRuns } from './use-live-runs.js';

type Run = ListedRunsFragment['nodes'][number];

const facts: Column<Run>[] = [
  { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
  { title: 'Version', cell: ({ version }) => version?.version ?? 'Draft' },
  {
    title: 'Started by',
    cell: ({ startedBy, trigger }) => (
      <>
        {startedBy.name ?? 'Since deleted'}
        <Text size="xs" c="dimmed">
          {TRIGGERS[trigger]}
        </Text>
      </>
    ),
  },
  { title: 'Started', cell: ({ createdAt }) => formatTime(createdAt) },
  {
    title: 'Took',
    cell: (run) => formatDuration(run.finishedAt ? Date.parse(run.finishedAt) - Date.parse(run.createdAt) : null),
  },
  { title: 'Tokens', cell: ({ usage }) => formatCount(usage.inputTokens + usage.outputTokens || null) },
  { title: 'Cost', cell: ({ usage }) => formatCost(usage.costUsd || null) },
];

/** It takes its filter once, so other `params` need another `key`. */
export function RunTable({ workflowId, params }: { workflowId: string | undefined; params: URLSearchParams }) {
  const [filter] = useState(() => readFilter(params, Date.now()));
  const { id: workspaceId, may } = useWorkspace();
  const { principal } = useViewer();
  const table = useRef<HTMLDivElement>(null);
  const { pages, isBehind, problem } = useLiveRuns(workspaceId, workflowId, filter, table);
  const [cancelling, setCancelling] = useState<Run>();
  const isFiltered = Object.values(filter).some((value) => value !== undefined);

  const name = ({ id, workflow, parent, error }: Run) => (
    <>
      <Group gap="xs">
        <Anchor component={Link} to={paths.run(workspaceId, id)} size="sm" fw={500}>
          {workflow.name}
        </Anchor>
        {parent && <Badge color="gray">Child</Badge>}
      </Group>
      <Text size="xs" c="dimmed" truncate maw={300} title={error?.message}>
        {error?.message ?? id}
      </Text>
    </>
  );
  const cancel = (run: Run) =>
    !run.finishedAt &&
    (may('runs.cancel') || (may('runs.start') && run.startedBy.id === principal.id)) && (
      <RowButton verb="Cancel" danger of={run.id} onClick={() => setCancelling(run)} />
    );

  return (
    <div>
      <Group h={26} mb={4} gap="xs" justify="flex-end">
        <Text size="xs" c={problem ? 'red' : 'dimmed'} role="status">
          {problem ? `Not live. ${problem}` : isBehind ? 'There are newer changes.' : 'Live'}
        </Text>
        {(isBehind || problem) && (
          <Button variant="light" size="compact-xs" leftSection={<RefreshCw size={12} />} onClick={pages.reload}>
            Show the latest
          </Button>
        )}
      </Group>
      <div ref={table}>
        <PagedTable
          pages={pages}
          columns={[{ title: 'Run', cell: name }, ...facts, { title: '', cell: cancel }]}
          empty={
            <EmptyState icon={Activity} title={isFiltered ? 'No run matches' : 'No runs yet'}>
              Runs appear here as they start.
            </EmptyState>
          }
        />
      </div>
      {cancelling && <CancelDialog run={cancelling} onDone={pages.reload} onClose={() => setCancelling(undefined)} />}
    </div>
  );
}
