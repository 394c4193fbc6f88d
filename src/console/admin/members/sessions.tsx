import { Badge, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { usePages } from '../../api/use-pages.js';
import { graphql } from '../../generated/index.js';
import { Confirm } from '../../ui/confirm.js';
import { formatTime } from '../../ui/format.js';
import { PagedTable } from '../../ui/paged-table.js';
import { RowButton } from '../../ui/row-button.js';
import { Nothing } from '../parts/cells.js';
import { Part } from '../parts/part.js';
import { useDialog } from '../parts/use-dialog.js';

const SESSIONS = graphql(`
  query MemberSessions($memberId: ID!, $after: String) {
    sessions(memberId: $memberId, first: 20, after: $after) {
      nodes {
        id
        current
        createdAt
        lastUsedAt
        expiresAt
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const END = graphql(`
  mutation EndSession($sessionId: ID!) {
    payload: sessionRevoke(input: { sessionId: $sessionId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function Sessions({ memberId, mayEnd, actions }: { memberId: string; mayEnd: boolean; actions?: ReactNode }) {
  const pages = usePages(SESSIONS, { memberId }, (data) => data.sessions);
  const dialog = useDialog();
  const end = (sessionId: string) =>
    dialog.open(
      <Confirm
        title="End this session?"
        submit="End session"
        mutation={END}
        variables={{ sessionId }}
        onDone={pages.reload}
        onClose={dialog.close}
      >
        Whoever is using it is signed out at once.
      </Confirm>,
    );

  return (
    <Part title="Sessions" description="One for each sign-in that still works." actions={actions}>
      <PagedTable
        pages={pages}
        empty={<Nothing>Not signed in anywhere.</Nothing>}
        columns={[
          {
            title: 'Signed in',
            cell: ({ createdAt, current }) => (
              <Group gap="xs">
                {formatTime(createdAt)}
                {current && <Badge color="teal">This browser</Badge>}
              </Group>
            ),
          },
          { title: 'Last used', cell: ({ lastUsedAt }) => formatTime(lastUsedAt) },
          { title: 'Expires', cell: ({ expiresAt }) => formatTime(expiresAt) },
          mayEnd && {
            title: '',
            cell: ({ id, createdAt, current }) =>
              !current && (
                <RowButton verb="End" of={`the session of ${formatTime(createdAt)}`} danger onClick={() => end(id)} />
              ),
          },
        ]}
      />
      {dialog.shown}
    </Part>
  );
}
