import { Table } from '@mantine/core';
import { useRead } from '../api/use-read.js';
import type { CanarySideFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { formatCost, formatCount, formatDuration, formatShare } from '../ui/format.js';
import { Loaded } from '../ui/loaded.js';

const COMPARISON = graphql(`
  query CanaryFigures($workflowId: ID!) {
    workflow(id: $workflowId) {
      canary {
        comparison {
          canary {
            ...CanarySide
          }
          live {
            ...CanarySide
          }
        }
      }
    }
  }

  fragment CanarySide on VersionFigures {
    runs
    failed
    failureRate
    p50DurationMs
    p95DurationMs
    meanTokens
    meanCostUsd
  }
`);

const columns: Record<string, (side: CanarySideFragment) => string> = {
  Runs: ({ runs }) => formatCount(runs),
  Failed: ({ failed }) => formatCount(failed),
  'Failure rate': ({ failureRate }) => formatShare(failureRate),
  'Median time': ({ p50DurationMs }) => formatDuration(p50DurationMs),
  '95th percentile': ({ p95DurationMs }) => formatDuration(p95DurationMs),
  'Tokens per run': ({ meanTokens }) => formatCount(meanTokens && Math.round(meanTokens)),
  'Cost per run': ({ meanCostUsd }) => formatCost(meanCostUsd),
};

export function CanaryFigures({ workflowId, live, canary }: { workflowId: string; live: string; canary: string }) {
  const rowOf = (name: string, side: CanarySideFragment) => [name, ...Object.values(columns).map((of) => of(side))];
  return (
    <Loaded reading={useRead(COMPARISON, { workflowId })}>
      {({ workflow }) =>
        workflow?.canary && (
          <Table.ScrollContainer minWidth={720} type="native">
            <Table
              aria-label="Canary and live version"
              verticalSpacing="xs"
              data={{
                head: ['Version', ...Object.keys(columns)],
                body: [
                  rowOf(`Canary, ${canary}`, workflow.canary.comparison.canary),
                  rowOf(`Live, ${live}`, workflow.canary.comparison.live),
                ],
              }}
            />
          </Table.ScrollContainer>
        )
      }
    </Loaded>
  );
}
