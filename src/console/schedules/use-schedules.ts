import { useEffect } from 'react';
import { usePages } from '../api/use-pages.js';
import type { ListedSchedulesFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';

graphql(`
  fragment ListedSchedules on ScheduleConnection {
    nodes {
      id
      name
      cron
      timeZone
      overlap
      input
      paused
      nextRunAt
      workflow {
        id
        name
      }
      lastTick {
        at
        outcome
        code
        message
      }
      lastRun {
        id
        status
        finishedAt
      }
    }
    pageInfo {
      ...PageEnd
    }
  }
`);

const SCHEDULES = graphql(`
  query ScheduleList($id: ID!, $ofWorkflow: Boolean!, $after: String) {
    workspace(id: $id) @skip(if: $ofWorkflow) {
      schedules(first: 50, after: $after) {
        ...ListedSchedules
      }
    }
    workflow(id: $id) @include(if: $ofWorkflow) {
      schedules(first: 50, after: $after) {
        ...ListedSchedules
      }
    }
  }
`);

const LOOK_MS = 5000;

export type Schedule = ListedSchedulesFragment['nodes'][number];

/** They are read again while a tick is due, or a last run is unfinished. */
export function useSchedules(workspaceId: string, workflowId: string | undefined) {
  const variables = { id: workflowId ?? workspaceId, ofWorkflow: workflowId !== undefined };
  const pages = usePages(SCHEDULES, variables, (data) => (data.workflow ?? data.workspace)?.schedules);
  const { data = [], loading, reload } = pages;
  const changesAt = Math.min(
    ...data.map(({ nextRunAt, lastRun }) =>
      lastRun && !lastRun.finishedAt ? 0 : nextRunAt ? Date.parse(nextRunAt) : Infinity,
    ),
  );
  useEffect(() => {
    if (loading) return undefined;
    const timer = setInterval(() => changesAt <= Date.now() && !document.hidden && reload(), LOOK_MS);
    return () => clearInterval(timer);
  }, [changesAt, loading, reload]);
  return pages;
}
