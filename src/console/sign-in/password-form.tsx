import { PasswordInput, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { setCredential } from '../api/credential.js';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { EntranceForm } from './entrance-form.js';
import { rememberTenant } from './last-tenant.js';

const SIGN_IN = graphql(`
  mutation SignIn($input: SignInInput!) {
    payload: signIn(input: $input) {
      token
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function PasswordForm({ tenant, children }: { tenant: string; children: ReactNode }) {
  const [email, setEmail] = useInputState('');
  const [password, setPassword] = useInputState('');
  const action = useAction(SIGN_IN);

  async function submit() {
    const token = (await action.run({ input: { tenant, email, password } }))?.token;
    if (!token) return;
    rememberTenant(tenant);
    setCredential(token);
  }

  return (
    <EntranceForm submit="Sign in" action={action} onSubmit={submit}>
      {children}
      <TextInput
        label="Email"
        inputMode="email"
        name="email"
        autoComplete="username"
        autoCapitalize="none"
        required
        withAsterisk={false}
        autoFocus={tenant !== ''}
        value={email}
        onChange={setEmail}
      />
      <PasswordInput
        label="Password"
        name="password"
        autoComplete="current-password"
        required
        withAsterisk={false}
        value={password}
        onChange={setPassword}
      />
    </EntranceForm>
  );
}
