import { type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react';
import { useFollow } from '../api/use-follow.js';
import { usePages } from '../api/use-pages.js';
import type { ListedRunChangesSubscription } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import type { Filter } from './run-filter.js';

graphql(`
  fragment ListedRuns on RunConnection {
    nodes {
      id
      status
      trigger
      createdAt
      finishedAt
      workflow {
        id
        name
      }
      version {
        version
      }
      parent {
        id
      }
      startedBy {
        id
        name
      }
      usage {
        inputTokens
        outputTokens
        costUsd
      }
      error {
        message
      }
    }
    pageInfo {
      ...PageEnd
    }
  }
`);

const RUNS = graphql(`
  query RunList($id: ID!, $ofWorkflow: Boolean!, $filter: RunFilter, $after: String) {
    workspace(id: $id) @skip(if: $ofWorkflow) {
      runs(filter: $filter, first: 50, after: $after) {
        ...ListedRuns
      }
    }
    workflow(id: $id) @include(if: $ofWorkflow) {
      runs(filter: $filter, first: 50, after: $after) {
        ...ListedRuns
      }
    }
  }
`);

const CHANGES = graphql(`
  subscription ListedRunChanges($workspaceId: ID!, $ofWorkflow: Boolean!) {
    workspaceRuns(workspaceId: $workspaceId) {
      id
      status
      trigger
      finishedAt
      usage {
        inputTokens
        outputTokens
        costUsd
      }
      of: workflow @include(if: $ofWorkflow) {
        id
      }
    }
  }
`);

const BEAT_MS = 1000;
/** After so many reads in a row, each within `CALM_MS` of the last, the rows stay put until more are asked for. */
const MOST_IN_A_ROW = 5;
const CALM_MS = 10_000;

type Change = ListedRunChangesSubscription['workspaceRuns'];

/**
 * Rows change in place with no request. What would add or drop a row makes the list be read again, at most once a
 * beat, and never under the pointer or the focus in `table`. Another scope or filter needs another `key`.
 */
export function useLiveRuns(
  workspaceId: string,
  workflowId: string | undefined,
  filter: Filter,
  table: RefObject<HTMLElement | null>,
) {
  const ofWorkflow = workflowId !== undefined;
  const pages = usePages(
    RUNS,
    { id: workflowId ?? workspaceId, ofWorkflow, filter },
    (data) => (data.workflow ?? data.workspace)?.runs,
  );
  const [changes, setChanges] = useState(new Map<string, Change>());
  const [isBehind, setBehind] = useState(false);
  // `hasGap` at first, since the list may be read before the subscription has begun.
  const live = useRef({ heard: new Map<string, Change>(), isStale: false, hasGap: true, inARow: 0, readAt: 0 });

  const problem = useFollow(CHANGES, {
    key: workspaceId,
    variables: () => ({ workspaceId, ofWorkflow }),
    onData: ({ workspaceRuns: change }) => change.of?.id === workflowId && live.current.heard.set(change.id, change),
    onGap: () => void (live.current.hasGap = true),
  });

  function read(inARow: number) {
    Object.assign(live.current, { isStale: false, hasGap: false, inARow, readAt: Date.now() });
    setBehind(false);
    pages.reload();
  }

  const beat = useEffectEvent(() => {
    const state = live.current;
    if (pages.loading || problem !== undefined) return;
    if (state.hasGap) return (state.heard.clear(), setChanges(new Map()), read(state.inARow));
    const shown = new Set(pages.data?.map(({ id }) => id));
    for (const change of state.heard.values()) {
      const isListed = shown.has(change.id);
      // Only a read tells why a run failed.
      state.isStale ||= isListed !== mayMatch(filter, change) || (isListed && change.status === 'FAILED');
    }
    if (state.heard.size > 0) setChanges(new Map([...changes, ...state.heard].filter(([id]) => shown.has(id))));
    state.heard.clear();
    if (!state.isStale) return;
    const isInUse = shown.size > 0 && table.current?.matches(':hover, :has(:focus-visible)');
    const inARow = Date.now() - state.readAt < CALM_MS ? state.inARow + 1 : 1;
    if (inARow > MOST_IN_A_ROW) state.readAt = Infinity;
    if (isInUse || inARow > MOST_IN_A_ROW || document.hidden) setBehind(true);
    else read(inARow);
  });
  useEffect(() => {
    const timer = setInterval(beat, BEAT_MS);
    return () => clearInterval(timer);
  }, []);

  const data = pages.data?.map((run) => (run.finishedAt ? run : { ...run, ...changes.get(run.id) }));
  return { pages: { ...pages, data, reload: () => read(0) }, isBehind, problem };
}

/** As far as a change tells. */
function mayMatch({ status, trigger }: Filter, change: Change): boolean {
  return status?.includes(change.status) !== false && trigger?.includes(change.trigger) !== false;
}
