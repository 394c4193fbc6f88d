import { SegmentedControl, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { Navigate, useLocation, useSearchParams } from 'react-router';
import { useCredential } from '../api/credential.js';
import { Entrance } from './entrance.js';
import { KeyForm } from './key-form.js';
import { lastTenant } from './last-tenant.js';
import { PasswordForm } from './password-form.js';
import { ProviderForm } from './provider-form.js';

const WAYS = [
  { value: 'password', label: 'Password', hint: 'Forgot your password? Ask an admin for a reset link.' },
  { value: 'sso', label: 'Single sign-on', hint: "You will be sent to your organisation's provider, and back." },
  { value: 'key', label: 'Key', hint: 'The key stays in this browser until you sign out.' },
] as const;

export function SignInPage() {
  const [params, setParams] = useSearchParams();
  const from = (useLocation().state as { from?: string } | null)?.from ?? '/';
  const [typed, setTyped] = useInputState(params.get('tenant') ?? lastTenant());
  const way = WAYS.find(({ value }) => value === params.get('with')) ?? WAYS[0];
  if (useCredential() !== null) return <Navigate to={from} replace />;

  const tenant = typed.trim().toLowerCase();
  const tenantField = (
    <TextInput
      label="Tenant"
      placeholder="Your organisation's short name"
      name="tenant"
      autoCapitalize="none"
      spellCheck={false}
      required
      withAsterisk={false}
      autoFocus={typed === ''}
      value={typed}
      onChange={setTyped}
    />
  );
  return (
    <Entrance title="Sign in" description="Draw, test and run your agent workflows." footer={way.hint}>
      <SegmentedControl
        aria-label="Way to sign in"
        fullWidth
        mb="md"
        data={WAYS.map(({ value, label }) => ({ value, label }))}
        value={way.value}
        onChange={(value) =>
          setParams({ ...Object.fromEntries(params), with: value }, { replace: true, state: { from } })
        }
      />
      {way.value === 'password' && <PasswordForm tenant={tenant}>{tenantField}</PasswordForm>}
      {way.value === 'sso' && (
        <ProviderForm tenant={tenant} from={from}>
          {tenantField}
        </ProviderForm>
      )}
      {way.value === 'key' && <KeyForm />}
    </Entrance>
  );
}
