import { ActionIcon, Button, Group, Text } from '@mantine/core';
import { ArrowLeft, Lock, SearchX } from 'lucide-react';
import { useEffect } from 'react';
import { Link, NavLink, Outlet, useLocation, useParams } from 'react-router';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { Loaded } from '../ui/loaded.js';
import type { OpenWorkflow } from './open-workflow.js';
import { ReleaseBadges } from './release-badges.js';
import classes from './workflow-frame.module.css';

const HEADING = graphql(`
  query WorkflowFrame($workflowId: ID!, $mayRead: Boolean!) {
    workflow(id: $workflowId) {
      ...WorkflowHeading
    }
  }

  fragment WorkflowHeading on Workflow {
    id
    key
    name
    deleting
    liveVersion {
      version
    }
    canary @include(if: $mayRead) {
      percent
      version {
        version
      }
    }
  }
`);

/** Any one of its permissions opens a tab. */
const TABS = [
  { path: '', title: 'Editor', permissions: ['workflows.read', 'runs.start'] },
  { path: 'runs', title: 'Runs', permissions: ['runs.read', 'runs.start'] },
  { path: 'chat', title: 'Chat', permissions: ['runs.read', 'runs.start'] },
  { path: 'cases', title: 'Test cases', permissions: ['workflows.read'] },
  { path: 'versions', title: 'Versions', permissions: ['workflows.read'] },
  { path: 'insights', title: 'Insights', permissions: ['runs.read'] },
  { path: 'schedules', title: 'Schedules', permissions: ['workflows.read', 'schedules.manage'] },
];

export function WorkflowFrame() {
  const { workflowId = '' } = useParams();
  return <Reader key={workflowId} workflowId={workflowId} />;
}

function Reader({ workflowId }: { workflowId: string }) {
  const workspace = useWorkspace();
  const reading = useRead(HEADING, { workflowId, mayRead: workspace.may('workflows.read') });
  const back = (
    <Button component={Link} to={paths.workflows(workspace.id)}>
      See all workflows
    </Button>
  );
  return (
    <Loaded reading={reading}>
      {({ workflow }) =>
        workflow && !workflow.deleting ? (
          <Framed workflow={workflow} reload={reading.reload} />
        ) : (
          <EmptyState icon={SearchX} title="There is no such workflow" action={back}>
            The address may be mistyped, or the workflow may have been deleted.
          </EmptyState>
        )
      }
    </Loaded>
  );
}

function Framed(open: OpenWorkflow) {
  const { workflow } = open;
  const { id: workspaceId, may } = useWorkspace();
  const tabs = TABS.filter(({ permissions }) => permissions.some(may));
  const current = useLocation().pathname.split('/')[5] ?? '';
  useEffect(() => {
    // The other tabs are pages with titles of their own.
    if (current === '') document.title = `${workflow.name} · Weft`;
  }, [current, workflow.name]);

  return (
    <>
      <header className={classes.header}>
        <Group gap="xs" wrap="nowrap" h={44} miw={0}>
          <ActionIcon
            component={Link}
            to={paths.workflows(workspaceId)}
            variant="subtle"
            color="gray"
            aria-label="All workflows"
          >
            <ArrowLeft size={16} />
          </ActionIcon>
          <Text fw={600} maw={360} truncate>
            {workflow.name}
          </Text>
          <ReleaseBadges workflow={workflow} />
        </Group>
        <nav className={classes.tabs} aria-label="Workflow">
          {tabs.map(({ path, title }) => (
            <NavLink key={path} to={paths.workflow(workspaceId, workflow.id, path)} end={!path} className={classes.tab}>
              {path || may('workflows.read') ? title : 'Start'}
            </NavLink>
          ))}
        </nav>
      </header>
      {tabs.some(({ path }) => path === current) ? (
        <Outlet context={open} />
      ) : (
        <EmptyState icon={Lock} title="This page is not open to you">
          Your roles do not reach it. An admin can change that.
        </EmptyState>
      )}
    </>
  );
}
