import { useMemo, useState } from 'react';
import { type Reading, useRead } from '../api/use-read.js';
import type { Lights } from '../canvas/lights.js';
import type { RunFactsQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { lightsOf } from './lights-of.js';
import type { Streams } from './streams.js';
import { type Progress, useProgress } from './use-progress.js';
import { useRunEvents } from './use-run-events.js';

/** What does not change while it runs. */
const FACTS = graphql(`
  query RunFacts($runId: ID!) {
    run(id: $runId) {
      id
      workspaceId
      trigger
      createdAt
      ir
      workflow {
        id
        name
        liveVersion {
          id
        }
      }
      version {
        id
        version
      }
      startedBy {
        id
        kind
        name
      }
      parent {
        id
        workspaceId
        workflow {
          name
        }
      }
      forkedFrom {
        id
        workspaceId
      }
      forkedStep {
        id
        nodeId
      }
    }
  }
`);

export type RunView = NonNullable<RunFactsQuery['run']> & Progress;

export interface LiveRun {
  id: string;
  lights: Lights;
  /** Its `data` is null if there is no such run. */
  reading: Reading<RunView | null>;
  streams: Streams;
}

/** Follows a run. Undefined without an id. */
export function useLiveRun(runId: string | null): LiveRun | undefined {
  const facts = useRead(FACTS, runId === null ? null : { runId });
  const current = useProgress(runId);
  const { streams, problem, listenAgain } = useRunEvents(runId, current);
  const { progress, reload: reloadProgress } = current;
  const { loading, reload: reloadFacts } = facts;
  const known = facts.data?.run?.id === runId ? facts.data.run : undefined;
  const error = facts.error ?? current.error ?? problem;

  const [lastLights, setLights] = useState<Lights>(new Map());
  const lights = lightsOf(progress?.nodes ?? [], streams, lastLights);
  if (lights !== lastLights) setLights(lights);

  const reading = useMemo(
    () => ({
      data: progress && known && { ...known, ...progress },
      error,
      loading,
      reload() {
        reloadProgress();
        listenAgain();
        if (!known) reloadFacts();
      },
    }),
    [progress, known, error, loading, reloadProgress, listenAgain, reloadFacts],
  );
  return useMemo(
    () => (runId === null ? undefined : { id: runId, lights, reading, streams }),
    [runId, lights, reading, streams],
  );
}
