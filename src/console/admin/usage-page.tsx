import { Paper, Select } from '@mantine/core';
import { ChartColumn } from 'lucide-react';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { NotFound } from '../shell/dead-ends.js';
import { useViewer } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { useFilters } from './parts/use-filters.js';
import { TENANT } from './tenants/queries.js';
import { TenantPicker } from './tenants/tenant-picker.js';
import { lastMonths } from './usage/month.js';
import { TenantUsage } from './usage/tenant-usage.js';

const OWN = graphql(`
  query OwnQuotas {
    viewer {
      tenant {
        ...TenantQuotas
      }
    }
  }
`);
const monthNames = new Intl.DateTimeFormat(undefined, { month: 'long', year: 'numeric', timeZone: 'UTC' });

export function UsagePage() {
  const isOperator = !useViewer().tenant;
  const [filters, change] = useFilters();
  const months = lastMonths(12);
  const month = months.find((each) => each === filters.month) ?? months[0]!;
  const own = useRead(OWN, isOperator ? null : {});
  const chosen = useRead(TENANT, isOperator && filters.tenant ? { id: filters.tenant } : null);

  return (
    <Page
      title="Usage"
      description="What model calls used, against the quotas that the operator sets. Days are UTC's."
      actions={
        <>
          {isOperator && (
            <TenantPicker
              value={filters.tenant ? chosen.data?.tenant : null}
              onChange={(tenant) => change({ tenant })}
            />
          )}
          <Select
            aria-label="Month"
            w={170}
            allowDeselect={false}
            data={months.map((value) => ({ value, label: monthNames.format(new Date(value)) }))}
            value={month}
            onChange={(value) => change({ month: value })}
          />
        </>
      }
    >
      {!isOperator ? (
        <Loaded reading={own}>
          {({ viewer: { tenant } }) => tenant && <TenantUsage tenant={tenant} month={month} />}
        </Loaded>
      ) : filters.tenant ? (
        <Loaded reading={chosen}>
          {({ tenant }) => (tenant ? <TenantUsage tenant={tenant} month={month} /> : <NotFound />)}
        </Loaded>
      ) : (
        <Paper withBorder>
          <EmptyState icon={ChartColumn} title="Choose a tenant">
            You see its totals by day and by workspace.
          </EmptyState>
        </Paper>
      )}
    </Page>
  );
}
