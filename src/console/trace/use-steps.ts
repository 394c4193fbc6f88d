import { type Pages, usePages } from '../api/use-pages.js';
import type { StepFilter, TraceStepFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useTrace } from './trace-context.js';
import { useKeptCurrent } from './use-kept-current.js';

export type ListedStep = TraceStepFragment;

graphql(`
  fragment TraceStep on Step {
    id
    nodeId
    status
    attempts
    visit
    iteration
    passCount
    mocked
    reused
    startedAt
    finishedAt
    durationMs
    childRun {
      id
    }
  }
`);

const STEPS = graphql(`
  query TraceSteps($runId: ID!, $filter: StepFilter, $after: String) {
    run(id: $runId) {
      steps(filter: $filter, first: 50, after: $after) {
        nodes {
          ...TraceStep
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);

/** Steps without their values, kept up with the run. */
export function useSteps(filter: StepFilter): Pages<ListedStep> {
  const { run } = useTrace();
  const pages = usePages(STEPS, { runId: run.id, filter }, (data) => data.run?.steps);
  useKeptCurrent(pages, run.lastEvent);
  return pages;
}
