import type { WorkflowInsightsQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';

export const INSIGHTS = graphql(`
  query WorkflowInsights($workflowId: ID!, $days: Int!, $version: String) {
    workflow(id: $workflowId) {
      insights(days: $days, version: $version) {
        truncatedAt
        sampledRuns
        totals {
          ...InsightTotals
        }
        byDay {
          day
          totals {
            ...InsightTotals
          }
        }
        nodes {
          nodeId
          current
          steps
          p50Ms
          p95Ms
          failed
          failureRate
          retryRate
          costUsd
          knownCostUsd
        }
        branches {
          nodeId
          exit
          kind
          label
          current
          taken
          of
          rate
        }
        advice {
          kind
          nodeId
          message
          hint
        }
      }
    }
  }

  fragment InsightTotals on RunTotals {
    runs
    completed
    failed
    cancelled
    unfinished
    p50Ms
    p95Ms
    costUsd
    knownCostUsd
  }
`);

export type Insights = NonNullable<NonNullable<WorkflowInsightsQuery['workflow']>['insights']>;
