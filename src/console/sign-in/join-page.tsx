import { Anchor, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState } from 'react';
import { Link } from 'react-router';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { EntranceForm } from './entrance-form.js';
import { Entrance } from './entrance.js';
import { NewPassword } from './new-password.js';
import { IncompleteLink } from './no-entry.js';
import { useTokenLink } from './token-link.js';
import { useEnter } from './use-enter.js';

const ACCEPT = graphql(`
  mutation AcceptInvitation($input: InvitationAcceptInput!) {
    payload: invitationAccept(input: $input) {
      token
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function JoinPage() {
  const { tenant, token } = useTokenLink();
  const [name, setName] = useInputState('');
  const [password, setPassword] = useState('');
  const action = useAction(ACCEPT);
  const enter = useEnter();
  if (token === '') return <IncompleteLink />;

  async function submit() {
    const session = (await action.run({ input: { token, name, password } }))?.token;
    if (session) enter(session, tenant);
  }

  return (
    <Entrance
      title="You are invited"
      description="Choose a name and a password. You will sign in with the email that this invitation is for."
      footer={
        <>
          Already joined?{' '}
          <Anchor component={Link} to="/sign-in" inherit>
            Sign in
          </Anchor>
        </>
      }
    >
      <EntranceForm submit="Join" action={action} onSubmit={submit}>
        <TextInput
          label="Your name"
          autoComplete="name"
          required
          withAsterisk={false}
          autoFocus
          value={name}
          onChange={setName}
        />
        <NewPassword value={password} onChange={setPassword} />
      </EntranceForm>
    </Entrance>
  );
}
