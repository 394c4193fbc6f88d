import { Code, Select, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { useAction } from '../../api/use-action.js';
import { graphql } from '../../generated/index.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { SecretDialog } from '../parts/secret-dialog.js';
import { GrantFields, useBlankGrant } from '../roles/grant-fields.js';
import { LIFETIMES, hoursFromNow } from './lifetimes.js';

const CREATE = graphql(`
  mutation CreateApiKey($input: ApiKeyCreateInput!) {
    payload: apiKeyCreate(input: $input) {
      secret
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function NewKeyDialog({ onDone, onClose }: { onDone(this: void): void; onClose(this: void): void }) {
  const form = useForm({ initialValues: { name: '', lifetime: 'never' } });
  const [grant, setGrant] = useState(useBlankGrant('keys.manage'));
  const action = useAction(CREATE);

  async function submit() {
    const { name, lifetime } = form.values;
    if (await action.run({ input: { name, ...grant, expiresAt: hoursFromNow(lifetime) } })) onDone();
  }

  return action.last?.secret ? (
    <SecretDialog title="Your new key" label="Secret" secret={action.last.secret} onClose={onClose}>
      Send it as <Code>Authorization: Bearer …</Code>.
    </SecretDialog>
  ) : (
    <FormDialog title="New API key" submit="Create key" action={action} onSubmit={submit} onClose={onClose}>
      <TextInput
        label="Name"
        placeholder="What it is for"
        required
        maxLength={255}
        data-autofocus
        {...form.getInputProps('name')}
      />
      <GrantFields permission="keys.manage" value={grant} onChange={setGrant} />
      <Select label="Expires" allowDeselect={false} data={LIFETIMES} {...form.getInputProps('lifetime')} />
    </FormDialog>
  );
}
