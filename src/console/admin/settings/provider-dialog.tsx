import { Alert, Checkbox, PasswordInput, SimpleGrid, TagsInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { useAction } from '../../api/use-action.js';
import type { SignOnProviderQuery } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { useViewer } from '../../shell/viewer.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { MappingsField } from './mappings-field.js';

const SET = graphql(`
  mutation SetSignOnProvider($input: OidcProviderSetInput!) {
    payload: oidcProviderSet(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  provider: SignOnProviderQuery['oidcProvider'] | undefined;
  onDone(this: void): void;
  onClose(this: void): void;
}

export function ProviderDialog({ provider, onDone, onClose }: Props) {
  const { slug } = useViewer().tenant!;
  const form = useForm({
    initialValues: {
      issuer: provider?.issuer ?? '',
      clientId: provider?.clientId ?? '',
      clientSecret: '',
      isPublic: provider?.hasClientSecret === false,
      redirectUri: provider?.redirectUri ?? `${location.origin}/sso/${slug}`,
      scopes: provider?.scopes ?? ['openid', 'email', 'profile'],
      groupsClaim: provider?.groupsClaim ?? 'groups',
    },
  });
  const [mappings, setMappings] = useState(
    provider?.mappings.map(({ group, role, workspace }) => ({ group, role, workspaceId: workspace?.id ?? null })) ?? [],
  );
  const action = useAction(SET);
  const { isPublic, clientSecret, ...values } = form.values;
  const isSameIssuer = provider?.issuer === values.issuer;
  const keepsSecret = isSameIssuer && provider.hasClientSecret;

  async function submit() {
    const input = { ...values, mappings, clientSecret: isPublic ? null : clientSecret || undefined };
    if (!(await action.run({ input }))) return;
    onClose();
    onDone();
  }

  return (
    <FormDialog
      title="Single sign-on"
      submit="Save provider"
      size="xl"
      action={action}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextInput
        label="Issuer"
        type="url"
        placeholder="https://login.example.com"
        required
        data-autofocus
        {...form.getInputProps('issuer')}
      />
      {provider && !isSameIssuer && (
        <Alert color="orange" py="xs">
          Another issuer signs out everyone who came through the present one, and withdraws the roles that it gave.
        </Alert>
      )}
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TextInput label="Client id" autoComplete="off" required {...form.getInputProps('clientId')} />
        {!isPublic && (
          <PasswordInput
            label="Client secret"
            autoComplete="new-password"
            required={!keepsSecret}
            placeholder={keepsSecret ? 'Unchanged' : undefined}
            {...form.getInputProps('clientSecret')}
          />
        )}
      </SimpleGrid>
      <Checkbox
        label="A public client, which has no secret"
        {...form.getInputProps('isPublic', { type: 'checkbox' })}
      />
      <TextInput
        label="Redirect address"
        description="Register exactly this with the provider, with no wildcard."
        type="url"
        required
        {...form.getInputProps('redirectUri')}
      />
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TagsInput
          label="Scopes"
          description="Some providers need one for groups."
          splitChars={[',', ' ']}
          {...form.getInputProps('scopes')}
        />
        <TextInput
          label="Groups claim"
          description="A name, or a path such as realm_access.roles."
          required
          {...form.getInputProps('groupsClaim')}
        />
      </SimpleGrid>
      <MappingsField value={mappings} onChange={setMappings} />
    </FormDialog>
  );
}
