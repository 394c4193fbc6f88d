import { Button, Code, Paper } from '@mantine/core';
import { ArrowLeft } from 'lucide-react';
import { Link } from 'react-router';
import { useRead } from '../../api/use-read.js';
import { NotFound } from '../../shell/dead-ends.js';
import { formatCost, formatCount, formatTime } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Page } from '../../ui/page.js';
import { RowButton } from '../../ui/row-button.js';
import { StatusBadge } from '../../ui/status-badge.js';
import { Facts } from '../parts/facts.js';
import { Part } from '../parts/part.js';
import { useDialog } from '../parts/use-dialog.js';
import { type Budget, Budgets } from '../usage/budgets.js';
import { TENANT } from './queries.js';
import { QuotaDialog } from './quota-dialog.js';
import { TenantActions, type TenantProps } from './tenant-actions.js';

export function TenantDetails({ id }: { id: string }) {
  const reading = useRead(TENANT, { id });
  return (
    <Loaded reading={reading}>
      {({ tenant }) => (tenant ? <Details tenant={tenant} reload={reading.reload} /> : <NotFound />)}
    </Loaded>
  );
}

function Details({ tenant, reload }: TenantProps) {
  const isGoing = tenant.status === 'DELETING';
  return (
    <Page
      title={tenant.name}
      description={tenant.slug}
      actions={
        <>
          <Button variant="subtle" component={Link} to="/tenants" leftSection={<ArrowLeft size={16} />}>
            All tenants
          </Button>
          {!isGoing && <TenantActions tenant={tenant} reload={reload} />}
        </>
      }
    >
      <Paper withBorder>
        <Facts
          facts={{
            Status: <StatusBadge status={tenant.status} />,
            ...(tenant.suspendedAt && { Since: formatTime(tenant.suspendedAt) }),
            Id: <Code>{tenant.id}</Code>,
            Created: formatTime(tenant.createdAt),
          }}
        />
      </Paper>
      {!isGoing && <Quotas tenant={tenant} reload={reload} />}
    </Page>
  );
}

function Quotas({ tenant, reload }: TenantProps) {
  const dialog = useDialog();
  const common = { tenantId: tenant.id, onDone: reload, onClose: dialog.close };
  const setBudget = (budget?: Budget) =>
    dialog.open(<QuotaDialog {...common} workspaceId={budget?.workspaceId ?? ''} quotas={budget ?? {}} />);
  const limit = (quota: number | null | undefined, format = formatCount) =>
    quota == null ? 'No limit' : format(quota);

  return (
    <>
      <Part
        title="Quotas"
        description="A change takes effect at once, and interrupts no run."
        actions={
          <>
            <Button variant="subtle" component={Link} to={`/usage?tenant=${tenant.id}`}>
              See usage
            </Button>
            <Button variant="default" onClick={() => dialog.open(<QuotaDialog {...common} quotas={tenant} />)}>
              Edit quotas
            </Button>
          </>
        }
      >
        <Paper withBorder>
          <Facts
            facts={{
              'Runs at once': limit(tenant.concurrentRuns),
              'Model calls a minute': limit(tenant.modelCallsPerMinute),
              'Tokens a month': limit(tenant.monthlyTokens),
              'Cost a month': limit(tenant.monthlyCostUsd, formatCost),
            }}
          />
        </Paper>
      </Part>
      <Part
        title="Workspace budgets"
        description="Monthly, and beside the tenant's own."
        actions={
          <Button variant="default" onClick={() => setBudget()}>
            Add a budget
          </Button>
        }
      >
        <Budgets
          tenantId={tenant.id}
          budgets={tenant.workspaceBudgets}
          actionsOf={(budget) => <RowButton verb="Edit" of="this budget" onClick={() => setBudget(budget)} />}
        />
      </Part>
      {dialog.shown}
    </>
  );
}
