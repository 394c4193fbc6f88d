import { Alert, Paper, Select } from '@mantine/core';
import { ChartColumn } from 'lucide-react';
import { useParams } from 'react-router';
import { useRead } from '../api/use-read.js';
import type { WorkflowInsightsQueryVariables } from '../generated/graphql.js';
import { plural } from '../release/plural.js';
import { useVersions } from '../release/use-versions.js';
import { useWorkspace } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatTime } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { useParamsInUrl } from '../ui/use-params-in-url.js';
import { Advice } from './advice.js';
import { BranchSplits } from './branch-splits.js';
import { DayCharts } from './day-charts.js';
import { NodeFigures } from './node-figures.js';
import { INSIGHTS } from './query.js';
import { Totals } from './totals.js';

const WINDOWS = [1, 7, 30, 90, 365];
const MOST_DAYS = 366;

export function InsightsPage() {
  const { workflowId = '' } = useParams();
  const { may } = useWorkspace();
  const [params, change] = useParamsInUrl();
  const asked = Number(params.get('days'));
  const days = Number.isInteger(asked) && asked >= 1 && asked <= MOST_DAYS ? asked : 30;
  const version = params.get('version') || null;

  return (
    <Page
      title="Insights"
      description="How real runs went. Tests of the draft do not count."
      actions={
        <>
          {may('workflows.read') && (
            <VersionFilter
              workflowId={workflowId}
              value={version}
              onChange={(value) => change({ version: value || null })}
            />
          )}
          <Select
            aria-label="Window"
            w={150}
            allowDeselect={false}
            data={[...new Set([...WINDOWS, days])].map((count) => ({
              value: String(count),
              label: count === 1 ? 'Today' : `Last ${count} days`,
            }))}
            value={String(days)}
            onChange={(value) => change({ days: value })}
          />
        </>
      }
    >
      <Figures key={`${days} ${version}`} workflowId={workflowId} days={days} version={version} />
    </Page>
  );
}

interface FilterProps {
  workflowId: string;
  value: string | null;
  onChange(this: void, version: string | null): void;
}

function VersionFilter({ workflowId, value, onChange }: FilterProps) {
  const numbers = useVersions(workflowId).data?.map(({ version }) => version) ?? [];
  const data = [...new Set(['', ...numbers, value ?? ''])].map((one) => ({ value: one, label: one || 'All versions' }));
  return (
    <Select aria-label="Version" w={150} allowDeselect={false} data={data} value={value ?? ''} onChange={onChange} />
  );
}

function Figures(filter: WorkflowInsightsQueryVariables) {
  return (
    <Loaded reading={useRead(INSIGHTS, filter)}>
      {({ workflow }) => {
        const insights = workflow?.insights;
        if (!insights?.totals.runs)
          return (
            <Paper withBorder>
              <EmptyState icon={ChartColumn} title={insights ? 'No runs in this window' : 'There is no such version'}>
                {insights && 'Figures and advice appear here once a published version has run.'}
              </EmptyState>
            </Paper>
          );
        return (
          <>
            {insights.truncatedAt !== null && (
              <Alert role="note" py="xs">
                The window has more runs than are read, so only those since {formatTime(insights.truncatedAt)} count.
              </Alert>
            )}
            {insights.sampledRuns !== null && (
              <Alert role="note" py="xs">
                Advice, nodes and branches come from a sample of {plural(insights.sampledRuns, 'run')}. Their counts and
                costs are the sample's, and are not scaled up.
              </Alert>
            )}
            <Totals totals={insights.totals} />
            <Advice advice={insights.advice} version={filter.version ?? null} />
            <DayCharts insights={insights} />
            <NodeFigures nodes={insights.nodes} />
            <BranchSplits branches={insights.branches} />
          </>
        );
      }}
    </Loaded>
  );
}
