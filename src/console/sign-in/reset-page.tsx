import { useState } from 'react';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { EntranceForm } from './entrance-form.js';
import { Entrance } from './entrance.js';
import { NewPassword } from './new-password.js';
import { IncompleteLink } from './no-entry.js';
import { useTokenLink } from './token-link.js';
import { useEnter } from './use-enter.js';

const RESET = graphql(`
  mutation ResetPassword($input: PasswordResetInput!) {
    payload: passwordReset(input: $input) {
      token
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function ResetPage() {
  const { tenant, token } = useTokenLink();
  const [newPassword, setNewPassword] = useState('');
  const action = useAction(RESET);
  const enter = useEnter();
  if (token === '') return <IncompleteLink />;

  async function submit() {
    const session = (await action.run({ input: { token, newPassword } }))?.token;
    if (session) enter(session, tenant);
  }

  return (
    <Entrance title="Choose a password" description="This signs you in here, and out everywhere else.">
      <EntranceForm submit="Set password" action={action} onSubmit={submit}>
        <NewPassword value={newPassword} onChange={setNewPassword} />
      </EntranceForm>
    </Entrance>
  );
}
