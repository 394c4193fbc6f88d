import { Badge } from '@mantine/core';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { useApprovalChanges } from './use-approval-changes.js';

const WAITING = graphql(`
  query InboxCount {
    approvals(view: INBOX, first: 99) {
      nodes {
        id
      }
      pageInfo {
        hasNextPage
      }
    }
  }
`);

export const INBOX_COUNT_ID = 'inbox-count';

/** How many approvals wait for the viewer. */
export function InboxCount({ isNarrow }: { isNarrow: boolean }) {
  const { data, reload } = useRead(WAITING, {});
  useApprovalChanges(reload);
  if (!data?.approvals.nodes.length) return null;
  const count = `${data.approvals.nodes.length}${data.approvals.pageInfo.hasNextPage ? '+' : ''}`;
  return (
    <Badge
      id={INBOX_COUNT_ID}
      aria-label={`${count} waiting`}
      variant="filled"
      radius="xl"
      {...(isNarrow ? { size: 'xs', px: 4, pos: 'absolute', top: 0, right: 0 } : { size: 'sm', px: 6 })}
    >
      {count}
    </Badge>
  );
}
