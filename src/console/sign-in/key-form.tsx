import { PasswordInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState } from 'react';
import { createClient } from '../api/client.js';
import { setCredential } from '../api/credential.js';
import { describeError } from '../api/describe-error.js';
import type { Refusal } from '../api/use-action.js';
import { VIEWER } from '../shell/viewer.js';
import { EntranceForm } from './entrance-form.js';

const WRONG = 'This key is unknown, expired or revoked.';

export function KeyForm() {
  const [typed, setTyped] = useInputState('');
  const [action, setAction] = useState({ busy: false, refusals: [] as Refusal[] });

  async function submit() {
    setAction({ busy: true, refusals: [] });
    const key = typed.trim();
    const message = await faultOf(key);
    if (message === undefined) setCredential(key);
    else setAction({ busy: false, refusals: [{ code: 'SIGN_IN_FAILED', message }] });
  }

  return (
    <EntranceForm submit="Sign in" action={action} onSubmit={submit}>
      <PasswordInput
        label="API key"
        description="One of a tenant's keys, or the operator's."
        autoComplete="off"
        required
        withAsterisk={false}
        value={typed}
        onChange={setTyped}
      />
    </EntranceForm>
  );
}

async function faultOf(key: string): Promise<string | undefined> {
  // No header can hold other characters, and trying would look like a lost connection.
  if (!/^[ -\xff]+$/.test(key)) return WRONG;
  const { error } = await createClient(key).query(VIEWER, {});
  return error?.graphQLErrors[0]?.extensions.code === 'UNAUTHENTICATED' ? WRONG : error && describeError(error);
}
