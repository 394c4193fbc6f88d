import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { TenantQuotasFragment } from '../../generated/graphql.js';
import { PagedTable } from '../../ui/paged-table.js';
import { Nothing } from '../parts/cells.js';
import { COST, TOKENS, sum } from './measures.js';
import { Meter } from './meter.js';
import { lastMonths } from './month.js';
import { useTotals } from './use-totals.js';
import { WorkspaceName } from './workspace-name.js';

export type Budget = TenantQuotasFragment['workspaceBudgets'][number];
type Row = Budget & { id: string };

interface Props {
  tenantId: string;
  budgets: Budget[];
  actionsOf?(this: void, budget: Budget): ReactNode;
}

/** Workspaces' budgets, against what they have used this month. */
export function Budgets({ tenantId, budgets, actionsOf }: Props) {
  const reading = useTotals({ tenantId, from: `${lastMonths(1)[0]}-01`, to: undefined }, 'WORKSPACE');
  const totals = Map.groupBy(reading.data ?? [], ({ workspaceId }) => workspaceId);
  const rows = budgets.map((budget) => ({ ...budget, id: budget.workspaceId }));
  return (
    <PagedTable<Row>
      pages={{ ...reading, data: reading.data && rows }}
      empty={<Nothing>No workspace has a budget of its own.</Nothing>}
      columns={[
        { title: 'Workspace', cell: ({ id }) => <WorkspaceName id={id} /> },
        ...[TOKENS, COST].map((measure) => ({
          title: measure.label,
          cell({ id, [measure.budget]: budget }: Row) {
            if (budget == null)
              return (
                <Text size="sm" c="dimmed">
                  No budget
                </Text>
              );
            return <Meter measure={measure} used={sum(totals.get(id) ?? [], measure.of)} budget={budget} />;
          },
        })),
        !!actionsOf && { title: '', cell: actionsOf },
      ]}
    />
  );
}
