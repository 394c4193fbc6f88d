import { Anchor, Button, Text } from '@mantine/core';
import { RefreshCw, ScrollText } from 'lucide-react';
import { usePages } from '../api/use-pages.js';
import { graphql } from '../generated/index.js';
import { useViewer } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatTime } from '../ui/format.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { AuditFilters } from './audit/audit-filters.js';
import { describeName, describeActor, startOfDay } from './audit/entry.js';
import { EntryDialog } from './audit/entry-dialog.js';
import { Named } from './parts/cells.js';
import { useFilters } from './parts/use-filters.js';

const LOG = graphql(`
  query AuditLog(
    $actorId: ID
    $action: String
    $targetId: ID
    $workspaceId: ID
    $from: DateTime
    $before: DateTime
    $after: String
  ) {
    auditLog(
      actorId: $actorId
      action: $action
      targetId: $targetId
      workspaceId: $workspaceId
      from: $from
      before: $before
      first: 50
      after: $after
    ) {
      nodes {
        id
        at
        actor {
          id
          kind
          name
        }
        action
        targetId
        targetName
        workspaceId
        details
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

export function AuditPage() {
  const { tenant, workspaces } = useViewer();
  const [{ actor, action, target, workspace, from, to, entry }, change] = useFilters();
  const filter = {
    actorId: actor,
    action,
    targetId: target,
    workspaceId: workspace,
    from: startOfDay(from),
    before: startOfDay(to, 1),
  };
  const pages = usePages(LOG, filter, (data) => data.auditLog);
  const chosen = pages.data?.find(({ id }) => id === entry);
  const nameOf = (workspaceId?: string | null) =>
    workspaces.find(({ id }) => id === workspaceId)?.name ?? workspaceId ?? '–';

  return (
    <Page
      title="Audit log"
      description={
        tenant
          ? 'Who changed what. Nobody can edit or delete an entry.'
          : "What the operator did. A tenant's own log is closed to it."
      }
      actions={
        <Button variant="default" leftSection={<RefreshCw size={16} />} onClick={pages.reload}>
          Refresh
        </Button>
      }
    >
      <AuditFilters entries={pages.data ?? []} />
      <PagedTable
        pages={pages}
        empty={
          <EmptyState icon={ScrollText} title="No entries">
            {Object.values(filter).some(Boolean)
              ? 'Nothing matches these filters.'
              : 'Every change will be listed here.'}
          </EmptyState>
        }
        columns={[
          {
            title: 'What',
            cell: ({ id, action: done }) => (
              <Anchor component="button" size="sm" fw={500} ta="left" onClick={() => change({ entry: id })}>
                {describeName(done)}
              </Anchor>
            ),
          },
          {
            title: 'To',
            cell: ({ targetId, targetName }) => (
              <Text size="sm" truncate maw={200} title={targetName ?? targetId}>
                {targetName ?? targetId}
              </Text>
            ),
          },
          {
            title: 'By',
            cell: ({ actor: who }) => (
              <Named name={describeActor(who)} below={who.kind !== 'OPERATOR' && describeName(who.kind)} />
            ),
          },
          !!tenant && { title: 'Workspace', cell: ({ workspaceId }) => nameOf(workspaceId) },
          { title: 'When', cell: ({ at }) => formatTime(at) },
        ]}
      />
      {chosen && <EntryDialog entry={chosen} workspace={nameOf(chosen.workspaceId)} />}
    </Page>
  );
}
