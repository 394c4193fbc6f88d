import { Alert, Button } from '@mantine/core';
import { ArrowLeft } from 'lucide-react';
import { Link, useNavigate } from 'react-router';
import { useRead } from '../../api/use-read.js';
import type { MemberDetailsQuery } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { NotFound } from '../../shell/dead-ends.js';
import { useViewer } from '../../shell/viewer.js';
import { Confirm } from '../../ui/confirm.js';
import { formatTime } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Page } from '../../ui/page.js';
import { useDialog } from '../parts/use-dialog.js';
import { useGranting } from '../roles/granting.js';
import { Grants } from './grants.js';
import { ResetDialog } from './reset-dialog.js';
import { Sessions } from './sessions.js';

const MEMBER = graphql(`
  query MemberDetails($id: ID!) {
    member(id: $id) {
      id
      name
      email
      hasPassword
      createdAt
      removedAt
      grants {
        id
        role
        source
        workspace {
          id
          name
        }
      }
    }
  }
`);
const REMOVE = graphql(`
  mutation RemoveMember($memberId: ID!) {
    payload: memberRemove(input: { memberId: $memberId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function MemberDetails({ id }: { id: string }) {
  const reading = useRead(MEMBER, { id });
  return (
    <Loaded reading={reading}>
      {({ member }) => (member ? <Details member={member} reload={reading.reload} /> : <NotFound />)}
    </Loaded>
  );
}

function Details({ member, reload }: { member: NonNullable<MemberDetailsQuery['member']>; reload(this: void): void }) {
  const { id, name, email, grants, removedAt } = member;
  const viewer = useViewer();
  const { may, holds } = useGranting();
  const navigate = useNavigate();
  const dialog = useDialog();
  const manages = !removedAt && may('members.manage', null);
  const holdsAll = manages && grants.every(({ role, workspace }) => holds(role, workspace?.id ?? null));
  const remove = () =>
    dialog.open(
      <Confirm
        title={`Remove ${name}?`}
        submit="Remove member"
        mutation={REMOVE}
        variables={{ memberId: id }}
        onDone={() => void navigate('/members')}
        onClose={dialog.close}
      >
        They lose their roles and are signed out at once. Their name stays on their runs and decisions, and the keys and
        schedules that they made go on working.
      </Confirm>,
    );

  return (
    <Page
      title={name}
      description={`${email} · joined ${formatTime(member.createdAt)}${member.hasPassword || removedAt ? '' : ' · has no password'}`}
      actions={
        <>
          <Button variant="subtle" component={Link} to="/members" leftSection={<ArrowLeft size={16} />}>
            All members
          </Button>
          {holdsAll && (
            <Button
              variant="default"
              onClick={() => dialog.open(<ResetDialog member={member} onClose={dialog.close} />)}
            >
              Reset password
            </Button>
          )}
          {holdsAll && (
            <Button variant="light" color="red" onClick={remove}>
              Remove
            </Button>
          )}
        </>
      }
    >
      {removedAt ? (
        <Alert color="gray">Removed on {formatTime(removedAt)}.</Alert>
      ) : (
        <Grants
          memberId={id}
          grants={grants}
          onChange={() => (reload(), id === viewer.principal.id && viewer.reload())}
        />
      )}
      {manages && <Sessions memberId={id} mayEnd={holdsAll} />}
      {dialog.shown}
    </Page>
  );
}
