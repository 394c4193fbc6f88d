import { Text } from '@mantine/core';
import { useAction } from '../../api/use-action.js';
import { graphql } from '../../generated/index.js';
import { useViewer } from '../../shell/viewer.js';
import { tokenLink } from '../../sign-in/token-link.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { formatTime } from '../../ui/format.js';
import { SecretDialog } from '../parts/secret-dialog.js';

const CREATE = graphql(`
  mutation CreatePasswordReset($memberId: ID!) {
    payload: passwordResetCreate(input: { memberId: $memberId }) {
      token
      expiresAt
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function ResetDialog({ member, onClose }: { member: { id: string; email: string }; onClose(this: void): void }) {
  const { slug } = useViewer().tenant!;
  const action = useAction(CREATE);
  const { token, expiresAt } = action.last ?? {};

  return token ? (
    <SecretDialog title="Send this link" label="Reset link" secret={tokenLink('reset', slug, token)} onClose={onClose}>
      Give this link to {member.email} yourself. It works once, until {formatTime(expiresAt)}.
    </SecretDialog>
  ) : (
    <FormDialog
      title="Reset the password"
      submit="Create link"
      action={action}
      onSubmit={() => action.run({ memberId: member.id })}
      onClose={onClose}
    >
      <Text size="sm">
        You get a link with which {member.email} chooses a new password. It replaces any earlier link, and the old
        password works until it is used.
      </Text>
    </FormDialog>
  );
}
