import { Anchor, Breadcrumbs, Group, Paper, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { paths } from '../shell/paths.js';
import { formatTime, inWords } from '../ui/format.js';
import { StatusBadge } from '../ui/status-badge.js';
import { describeUsage } from './describe-usage.js';
import type { RunView } from './use-live-run.js';

const triggers: Record<string, string> = { API: 'API', HTTP: 'HTTP' };

export function RunHeader({ run }: { run: RunView }) {
  const { workspaceId, workflow, startedBy, parent, forkedFrom, forkedStep } = run;
  useDocumentTitle(`Run of ${workflow.name} · Weft`);
  const atStep = forkedStep ? `?${new URLSearchParams({ node: forkedStep.nodeId, step: forkedStep.id })}` : '';

  return (
    <Paper
      component="header"
      radius={0}
      px="md"
      py="sm"
      style={{ borderBottom: '1px solid var(--mantine-color-default-border)' }}
    >
      <Group gap="sm">
        <Breadcrumbs separatorMargin={8}>
          <Anchor component={Link} to={`/w/${workspaceId}/runs`} size="sm" c="dimmed">
            Runs
          </Anchor>
          <Title order={1} size="h5">
            <Anchor component={Link} to={paths.workflow(workspaceId, workflow.id)} inherit c="inherit">
              {workflow.name}
            </Anchor>
          </Title>
        </Breadcrumbs>
        <StatusBadge status={run.status} />
        <Text size="xs" c="dimmed" ff="monospace" ml="auto" visibleFrom="sm">
          {run.id}
        </Text>
      </Group>
      <Group component="dl" m={0} mt={6} style={{ gap: '4px 28px' }}>
        <Fact name="Version">{run.version?.version ?? 'Draft'}</Fact>
        <Fact name="Trigger">{triggers[run.trigger] ?? inWords(run.trigger)}</Fact>
        <Fact name="Started by">{startedBy.name ?? inWords(startedBy.kind)}</Fact>
        <Fact name="Started">{formatTime(run.createdAt)}</Fact>
        <Fact name="Finished">{formatTime(run.finishedAt)}</Fact>
        <Fact name="Usage">{describeUsage(run.usage)}</Fact>
        {parent && (
          <Fact name="Parent run">
            <Anchor component={Link} to={paths.run(parent.workspaceId, parent.id)} inherit>
              {parent.workflow.name}
            </Anchor>
          </Fact>
        )}
        {forkedFrom && (
          <Fact name="Run again from">
            <Anchor component={Link} to={paths.run(forkedFrom.workspaceId, forkedFrom.id) + atStep} inherit>
              {forkedStep ? `${forkedStep.nodeId} in the original run` : 'The original run'}
            </Anchor>
          </Fact>
        )}
      </Group>
    </Paper>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <Text component="dt" size="xs" c="dimmed">
        {name}
      </Text>
      <Text component="dd" size="sm">
        {children}
      </Text>
    </div>
  );
}
