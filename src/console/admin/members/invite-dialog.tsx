import { TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState } from 'react';
import { useAction } from '../../api/use-action.js';
import { graphql } from '../../generated/index.js';
import { useViewer } from '../../shell/viewer.js';
import { tokenLink } from '../../sign-in/token-link.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { formatTime } from '../../ui/format.js';
import { SecretDialog } from '../parts/secret-dialog.js';
import { GrantFields, useBlankGrant } from '../roles/grant-fields.js';

const INVITE = graphql(`
  mutation InviteMember($input: InvitationCreateInput!) {
    payload: invitationCreate(input: $input) {
      token
      invitation {
        email
        expiresAt
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function InviteDialog({ onDone, onClose }: { onDone(this: void): void; onClose(this: void): void }) {
  const { slug } = useViewer().tenant!;
  const [email, setEmail] = useInputState('');
  const [grant, setGrant] = useState(useBlankGrant('members.manage'));
  const action = useAction(INVITE);
  const { token, invitation } = action.last ?? {};

  if (token && invitation) {
    return (
      <SecretDialog
        title="Send this link"
        label="Invitation link"
        secret={tokenLink('join', slug, token)}
        onClose={onClose}
      >
        Weft sends no mail, so give this link to {invitation.email} yourself. It works once, until{' '}
        {formatTime(invitation.expiresAt)}.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="Invite a member"
      submit="Create link"
      action={action}
      onSubmit={async () => (await action.run({ input: { email, ...grant } })) && onDone()}
      onClose={onClose}
    >
      <TextInput
        label="Email"
        inputMode="email"
        autoComplete="off"
        required
        data-autofocus
        value={email}
        onChange={setEmail}
      />
      <GrantFields permission="members.manage" value={grant} onChange={setGrant} />
    </FormDialog>
  );
}
