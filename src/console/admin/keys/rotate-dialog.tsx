import { Select, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { setCredential, useCredentialHeld } from '../../api/credential.js';
import { useAction } from '../../api/use-action.js';
import { graphql } from '../../generated/index.js';
import { useViewer } from '../../shell/viewer.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { SecretDialog } from '../parts/secret-dialog.js';
import { LIFETIMES, hasExpired, hoursFromNow } from './lifetimes.js';

const ROTATE = graphql(`
  mutation RotateApiKey($input: ApiKeyRotateInput!) {
    payload: apiKeyRotate(input: $input) {
      secret
      userErrors {
        ...Refusal
      }
    }
  }
`);
const GRACES = [
  { value: '0', label: 'At once' },
  { value: '1', label: 'In an hour' },
  { value: '24', label: 'In a day' },
  { value: '168', label: 'In 7 days' },
];
const KEEP = { value: 'keep', label: 'As before' };

interface Props {
  apiKey: { id: string; name: string; expiresAt?: string | null };
  onDone(this: void): void;
  onClose(this: void): void;
}

export function RotateDialog({ apiKey, onDone, onClose }: Props) {
  const isOwn = useViewer().principal.id === apiKey.id;
  const isExpired = hasExpired(apiKey);
  const form = useForm({ initialValues: { grace: '0', lifetime: isExpired ? String(30 * 24) : KEEP.value } });
  const action = useAction(ROTATE);
  const secret = action.last?.secret;
  // The old secret may stop at once, and signing out would take the new one off the screen.
  useCredentialHeld(isOwn);

  function submit() {
    const { grace, lifetime } = form.values;
    const expiresAt = lifetime === KEEP.value ? undefined : hoursFromNow(lifetime);
    return action.run({ input: { apiKeyId: apiKey.id, expiresAt, oldSecretExpiresAt: hoursFromNow(grace) } });
  }

  return secret ? (
    <SecretDialog
      title={`The new secret of ${apiKey.name}`}
      label="Secret"
      secret={secret}
      onClose={() => (onClose(), isOwn ? setCredential(secret) : onDone())}
    >
      {isOwn
        ? 'You are signed in with this key, and go on with its new secret.'
        : 'Put it wherever the old one is used.'}
    </SecretDialog>
  ) : (
    <FormDialog title={`Rotate ${apiKey.name}`} submit="Rotate key" action={action} onSubmit={submit} onClose={onClose}>
      <Text size="sm">The key gets a new secret, and keeps its role, runs and conversations.</Text>
      {!isExpired && (
        <Select label="The old secret stops" allowDeselect={false} data={GRACES} {...form.getInputProps('grace')} />
      )}
      <Select
        label="The key expires"
        allowDeselect={false}
        data={isExpired ? LIFETIMES : [KEEP, ...LIFETIMES]}
        {...form.getInputProps('lifetime')}
      />
    </FormDialog>
  );
}
