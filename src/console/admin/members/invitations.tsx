import { Mail } from 'lucide-react';
import { usePages } from '../../api/use-pages.js';
import { graphql } from '../../generated/index.js';
import { Confirm } from '../../ui/confirm.js';
import { EmptyState } from '../../ui/empty-state.js';
import { formatTime } from '../../ui/format.js';
import { PagedTable } from '../../ui/paged-table.js';
import { RowButton } from '../../ui/row-button.js';
import { Named } from '../parts/cells.js';
import { useDialog } from '../parts/use-dialog.js';
import { GrantBadge } from '../roles/grant-badge.js';
import { useGranting } from '../roles/granting.js';

const INVITATIONS = graphql(`
  query OpenInvitations($after: String) {
    invitations(first: 50, after: $after) {
      nodes {
        id
        email
        role
        workspace {
          id
          name
        }
        invitedBy {
          id
          name
        }
        expiresAt
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const REVOKE = graphql(`
  mutation RevokeInvitation($invitationId: ID!) {
    payload: invitationRevoke(input: { invitationId: $invitationId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function Invitations() {
  const { holds } = useGranting();
  const pages = usePages(INVITATIONS, {}, (data) => data.invitations);
  const dialog = useDialog();
  const revoke = (invitationId: string, email: string) =>
    dialog.open(
      <Confirm
        title="Revoke this invitation?"
        submit="Revoke invitation"
        mutation={REVOKE}
        variables={{ invitationId }}
        onDone={pages.reload}
        onClose={dialog.close}
      >
        The link for {email} will stop working.
      </Confirm>,
    );

  return (
    <>
      <PagedTable
        pages={pages}
        empty={
          <EmptyState icon={Mail} title="No open invitations">
            An invitation is listed until it is used, is revoked or expires.
          </EmptyState>
        }
        columns={[
          {
            title: 'Email',
            cell: ({ email, invitedBy }) => (
              <Named name={email} below={`Invited by ${invitedBy.name ?? invitedBy.id}`} />
            ),
          },
          { title: 'Role', cell: ({ role, workspace }) => <GrantBadge role={role} workspace={workspace} /> },
          { title: 'Expires', cell: ({ expiresAt }) => formatTime(expiresAt) },
          {
            title: '',
            cell: ({ id, email, role, workspace }) =>
              holds(role, workspace?.id ?? null) && (
                <RowButton verb="Revoke" of={email} danger onClick={() => revoke(id, email)} />
              ),
          },
        ]}
      />
      {dialog.shown}
    </>
  );
}
