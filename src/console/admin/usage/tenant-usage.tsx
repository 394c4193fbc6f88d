import { Paper, SegmentedControl, SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { TenantQuotasFragment } from '../../generated/graphql.js';
import { useViewer } from '../../shell/viewer.js';
import { formatCount } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Part } from '../parts/part.js';
import { useFilters } from '../parts/use-filters.js';
import { Breakdown } from './breakdown.js';
import { Budgets } from './budgets.js';
import { COST, TOKENS, sum } from './measures.js';
import { Meter } from './meter.js';
import { daysOf, lastMonths } from './month.js';
import { UsageChart } from './usage-chart.js';
import { useTotals } from './use-totals.js';

export function TenantUsage({ tenant, month }: { tenant: TenantQuotasFragment; month: string }) {
  const viewer = useViewer();
  const [filters, change] = useFilters();
  const measure = filters.measure === COST.label ? COST : TOKENS;
  const days = daysOf(month);
  const period = { tenantId: tenant.id, from: days[0], to: days.at(-1) };
  const reading = useTotals(period, 'DAY');
  // Quotas are today's, and a part of the tenant's usage says nothing about how much of them is left.
  const isCurrent = month === lastMonths(1)[0];
  const seesAll = !viewer.tenant || viewer.tenantPermissions.includes('usage.read');
  const quotas = isCurrent && seesAll ? tenant : undefined;
  const budgets = tenant.workspaceBudgets.filter(
    ({ workspaceId }) =>
      seesAll || viewer.workspaces.find(({ id }) => id === workspaceId)?.permissions.includes('usage.read'),
  );

  return (
    <Loaded reading={reading}>
      {(totals) => (
        <>
          <SimpleGrid cols={{ base: 1, sm: 3 }}>
            {[TOKENS, COST].map((each) => {
              const [used, budget] = [sum(totals, each.of), quotas?.[each.budget]];
              return (
                <Figure key={each.label} label={each.label} value={each.format(used)}>
                  {budget == null ? (
                    <Note>{quotas && 'No monthly quota.'}</Note>
                  ) : (
                    <Meter measure={each} used={used} budget={budget} />
                  )}
                  {each === COST && totals.some(({ costUsd }) => costUsd == null) && (
                    <Note>Without the calls whose price is unknown.</Note>
                  )}
                </Figure>
              );
            })}
            <Figure label="Model calls" value={formatCount(sum(totals, ({ calls }) => calls))}>
              {tenant.modelCallsPerMinute != null && (
                <Note>At most {formatCount(tenant.modelCallsPerMinute)} a minute.</Note>
              )}
              {tenant.concurrentRuns != null && <Note>At most {formatCount(tenant.concurrentRuns)} runs at once.</Note>}
            </Figure>
          </SimpleGrid>
          <Part
            title="By day"
            description={!seesAll && 'Only the workspaces whose usage you may read.'}
            actions={
              <SegmentedControl
                aria-label="Measure"
                size="xs"
                data={[TOKENS.label, COST.label]}
                value={measure.label}
                onChange={(value) => change({ measure: value })}
              />
            }
          >
            <Paper withBorder p="md">
              <UsageChart days={days} totals={totals} measure={measure} budget={quotas?.[measure.budget]} />
            </Paper>
          </Part>
          {isCurrent && budgets.length > 0 && (
            <Part title="Workspace budgets">
              <Budgets tenantId={tenant.id} budgets={budgets} />
            </Part>
          )}
          <Breakdown period={period} measure={measure} />
        </>
      )}
    </Loaded>
  );
}

function Figure({ label, value, children }: { label: string; value: string; children: ReactNode }) {
  return (
    <Paper withBorder p="md" role="group" aria-label={label}>
      <Text size="xs" c="dimmed" fw={600}>
        {label}
      </Text>
      <Text fz={26} fw={600}>
        {value}
      </Text>
      {children}
    </Paper>
  );
}

function Note({ children }: { children: ReactNode }) {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}
