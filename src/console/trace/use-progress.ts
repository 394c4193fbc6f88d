import { clamp } from '@mantine/hooks';
import { useCallback, useEffect, useRef, useState } from 'react';
import { useClient } from 'urql';
import { describeError } from '../api/describe-error.js';
import type { RunProgressQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';

const PROGRESS = graphql(`
  query RunProgress($runId: ID!) {
    run(id: $runId) {
      status
      finishedAt
      detail
      lastEvent
      usage {
        inputTokens
        outputTokens
        costUsd
      }
      pendingApprovals {
        id
      }
      nodes {
        nodeId
        stepCount
        exits
        latestStep {
          id
          status
          durationMs
          childRun {
            status
          }
        }
      }
    }
  }
`);

export type Progress = NonNullable<RunProgressQuery['run']>;

interface LastRead {
  runId: string;
  /** Null if there is no such run. It stays through a read that fails. */
  progress?: Progress | null;
  error?: string;
  /** Its events come faster than they are worth hearing. */
  isRushing: boolean;
}

/** More events than this between two reads are not followed one by one. */
export const RUSH = 400;
const PAUSE_MS = { least: 150, most: 2000 };
const POLL_MS = 2000;

export const isOver = ({ status }: { status: string }) => !['QUEUED', 'RUNNING', 'WAITING'].includes(status);

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Where a run stands, at a size that follows its nodes and not its steps. Any number of `reload`s make one read. */
export function useProgress(runId: string | null): Partial<LastRead> & { reload(this: void): void } {
  const client = useClient();
  const [last, setLast] = useState<LastRead>();
  const ask = useRef<() => void>(undefined);

  useEffect(() => {
    let isCurrent = true;
    async function keepReading(id: string) {
      for (let before: LastRead['progress']; ;) {
        const asked = Promise.withResolvers<void>();
        ask.current = asked.resolve;
        const began = performance.now();
        const { data, error } = await client.query(PROGRESS, { runId: id });
        if (!isCurrent) return;
        const progress = error ? before : data?.run;
        const isRushing = !!before && !!progress && progress.lastEvent - before.lastEvent > RUSH;
        setLast({ runId: id, progress, isRushing, error: error && describeError(error) });
        before = progress;

        await sleep(clamp(performance.now() - began, PAUSE_MS.least, PAUSE_MS.most));
        // A child's approvals and usage make no event in its parent.
        const hasChild = progress?.nodes.some(({ latestStep: { childRun } }) => childRun && !isOver(childRun));
        if (!isRushing) await Promise.race([asked.promise, ...(error || hasChild ? [sleep(POLL_MS)] : [])]);
        // A hidden tab has no frames, and so reads nothing.
        await new Promise(requestAnimationFrame);
        if (!isCurrent) return;
      }
    }
    if (runId !== null) void keepReading(runId);
    return () => void (isCurrent = false);
  }, [client, runId]);

  const reload = useCallback(() => ask.current?.(), []);
  return { ...(last?.runId === runId && last), reload };
}
