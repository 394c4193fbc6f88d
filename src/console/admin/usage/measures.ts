import { graphql } from '../../generated/index.js';
import type { UsageTotalsQuery } from '../../generated/graphql.js';
import { formatCost, formatCount } from '../../ui/format.js';

export const TOTALS = graphql(`
  query UsageTotals($tenantId: ID, $from: String, $to: String, $groupBy: [UsageDimension!], $after: String) {
    usage(tenantId: $tenantId, from: $from, to: $to, groupBy: $groupBy, first: 500, after: $after) {
      nodes {
        day
        workspaceId
        workflowId
        model
        calls
        inputTokens
        outputTokens
        costUsd
        knownCostUsd
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

export type Total = UsageTotalsQuery['usage']['nodes'][number];

export interface Period {
  tenantId: string;
  from: string | undefined;
  to: string | undefined;
}

export interface Measure {
  label: string;
  budget: 'monthlyTokens' | 'monthlyCostUsd';
  of(this: void, total: Total): number;
  format(this: void, amount: number): string;
}

export const TOKENS: Measure = {
  label: 'Tokens',
  budget: 'monthlyTokens',
  of: (total) => total.inputTokens + total.outputTokens,
  format: formatCount,
};
export const COST: Measure = {
  label: 'Cost',
  budget: 'monthlyCostUsd',
  of: (total) => total.knownCostUsd,
  format: formatCost,
};

export const sum = (totals: Total[], of: (total: Total) => number) => totals.reduce((all, total) => all + of(total), 0);
