import { Box, Group, NativeSelect, SegmentedControl, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { Inbox, MousePointerClick } from 'lucide-react';
import { useLocation, useParams, useSearchParams } from 'react-router';
import { usePages } from '../api/use-pages.js';
import type { ApprovalStatus, ApprovalView } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { useViewer } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatTime, inWords } from '../ui/format.js';
import { LinkedRows, ListAndDetail } from '../ui/list-and-detail.js';
import { StatusBadge } from '../ui/status-badge.js';
import { ApprovalCard } from './approval-card.js';
import classes from './approvals.module.css';
import { useApprovalChanges } from './use-approval-changes.js';

const APPROVALS = graphql(`
  query ApprovalsList($view: ApprovalView!, $status: [ApprovalStatus!], $after: String) {
    approvals(view: $view, filter: { status: $status }, first: 30, after: $after) {
      nodes {
        id
        title
        status
        workflowName
        createdAt
        dueAt
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

const STATUSES: ApprovalStatus[] = ['OPEN', 'APPROVED', 'REJECTED', 'OVERDUE', 'CANCELLED'];
const VIEWS: [ApprovalView, permission: string][] = [
  ['INBOX', 'approvals.decide'],
  ['MINE', 'approvals.decide'],
  ['ALL', 'approvals.manage'],
];

export function ApprovalsPage() {
  useDocumentTitle('Approvals · Weft');
  const { permissions } = useViewer();
  const { approvalId } = useParams();
  const { search } = useLocation();
  const [params, setParams] = useSearchParams();
  const views = VIEWS.flatMap(([name, permission]) => (permissions.includes(permission) ? [name] : []));
  const view = views.find((name) => name.toLowerCase() === params.get('view')) ?? views[0] ?? 'INBOX';
  const status = view === 'INBOX' ? undefined : STATUSES.find((name) => name.toLowerCase() === params.get('status'));
  const pages = usePages(APPROVALS, { view, status: status && [status] }, (data) => data.approvals);
  const problem = useApprovalChanges(pages.reload, { managed: view === 'ALL' });

  function choose(key: string, value: string) {
    const next = new URLSearchParams(params);
    if (value) next.set(key, value.toLowerCase());
    else next.delete(key);
    setParams(next, { replace: true });
  }

  const list = (
    <>
      <Stack gap="xs" p="md" className={classes.filters}>
        <Title order={1} size="h3">
          Approvals
        </Title>
        {views.length > 1 && (
          <SegmentedControl
            aria-label="View"
            data={views.map((value) => ({ value, label: inWords(value) }))}
            value={view}
            onChange={(value) => choose('view', value)}
          />
        )}
        {view !== 'INBOX' && (
          <NativeSelect
            aria-label="Status"
            data={[{ value: '', label: 'Any status' }, ...STATUSES.map((value) => ({ value, label: inWords(value) }))]}
            value={status ?? ''}
            onChange={({ currentTarget }) => choose('status', currentTarget.value)}
          />
        )}
        {problem && (
          <Text size="xs" c="dimmed" role="status">
            This list is not live. {problem}
          </Text>
        )}
      </Stack>
      <LinkedRows
        label="Approvals"
        pages={pages}
        currentId={approvalId}
        linkTo={({ id }) => paths.approval(id) + search}
        empty={
          <EmptyState icon={Inbox} title={view === 'INBOX' ? 'Nothing waits for you' : 'There are no such approvals'}>
            When a workflow asks for a decision, it appears here.
          </EmptyState>
        }
      >
        {(approval) => (
          <>
            <Group justify="space-between" align="flex-start" wrap="nowrap" gap="xs">
              <Text size="sm" fw={500} lineClamp={2}>
                {approval.title}
              </Text>
              {view !== 'INBOX' && <StatusBadge status={approval.status} />}
            </Group>
            <Text size="xs" c="dimmed" truncate>
              {approval.workflowName} · {formatTime(approval.createdAt)}
            </Text>
            {approval.status === 'OPEN' && approval.dueAt && <Text size="xs">Due {formatTime(approval.dueAt)}</Text>}
          </>
        )}
      </LinkedRows>
    </>
  );

  return (
    <ListAndDetail
      list={list}
      shows={approvalId ? 'detail' : 'list'}
      back={{ to: `/approvals${search}`, label: 'Back to the list' }}
    >
      {approvalId ? (
        <Box w="100%" maw={760} mx="auto" p={{ base: 'xs', sm: 'xl' }} pt={{ base: 0, sm: 'xl' }}>
          <ApprovalCard approvalId={approvalId} isOwnPage onDecided={pages.reload} />
        </Box>
      ) : (
        !!pages.data?.length && <EmptyState icon={MousePointerClick} title="Choose an approval" />
      )}
    </ListAndDetail>
  );
}
