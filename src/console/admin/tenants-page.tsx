import { Button, Group, Select } from '@mantine/core';
import { Building2, Plus } from 'lucide-react';
import { usePages } from '../api/use-pages.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatCost, formatCount, formatTime, inWords } from '../ui/format.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { StatusBadge } from '../ui/status-badge.js';
import { Named } from './parts/cells.js';
import { SearchBox } from './parts/search-box.js';
import { useDialog } from './parts/use-dialog.js';
import { useFilters } from './parts/use-filters.js';
import { NewTenantDialog } from './tenants/new-tenant-dialog.js';
import { TENANTS } from './tenants/queries.js';
import { TenantDetails } from './tenants/tenant-details.js';

const STATUSES = ['ACTIVE', 'SUSPENDED', 'DELETING'] as const;

export function TenantsPage() {
  const [{ tenant }] = useFilters();
  return tenant ? <TenantDetails key={tenant} id={tenant} /> : <Tenants />;
}

function Tenants() {
  const [{ search, ...filters }, change] = useFilters();
  const status = STATUSES.find((each) => each === filters.status);
  const pages = usePages(TENANTS, { search, status }, (data) => data.tenants);
  const dialog = useDialog();

  return (
    <Page
      title="Tenants"
      description="The organisations on this deployment. None can see another."
      actions={
        <Button
          leftSection={<Plus size={16} />}
          onClick={() => dialog.open(<NewTenantDialog onDone={pages.reload} onClose={dialog.close} />)}
        >
          New tenant
        </Button>
      }
    >
      <Group gap="xs">
        <SearchBox label="Search by name or slug" />
        <Select
          aria-label="Status"
          placeholder="Any status"
          clearable
          data={STATUSES.map((value) => ({ value, label: inWords(value) }))}
          value={status ?? null}
          onChange={(value) => change({ status: value })}
        />
      </Group>
      <PagedTable
        pages={pages}
        empty={
          <EmptyState icon={Building2} title={search || status ? 'No tenant matches' : 'No tenants yet'}>
            A tenant has its own members, workflows and runs.
          </EmptyState>
        }
        columns={[
          { title: 'Tenant', cell: ({ id, name, slug }) => <Named name={name} below={slug} to={`?tenant=${id}`} /> },
          { title: 'Status', cell: (tenant) => <StatusBadge status={tenant.status} /> },
          { title: 'Token quota', cell: ({ monthlyTokens }) => formatCount(monthlyTokens) },
          { title: 'Cost quota', cell: ({ monthlyCostUsd }) => formatCost(monthlyCostUsd) },
          { title: 'Created', cell: ({ createdAt }) => formatTime(createdAt) },
        ]}
      />
      {dialog.shown}
    </Page>
  );
}
