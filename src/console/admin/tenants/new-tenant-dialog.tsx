import { TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useAction } from '../../api/use-action.js';
import { graphql } from '../../generated/index.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { SecretDialog } from '../parts/secret-dialog.js';

const CREATE = graphql(`
  mutation CreateTenant($input: TenantCreateInput!) {
    payload: tenantCreate(input: $input) {
      adminKey
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function NewTenantDialog({ onDone, onClose }: { onDone(this: void): void; onClose(this: void): void }) {
  const [name, setName] = useInputState('');
  const [typedSlug, setSlug] = useInputState<string | null>(null);
  const slug = typedSlug ?? (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-').slice(0, 63);
  const action = useAction(CREATE);

  return action.last?.adminKey ? (
    <SecretDialog title={`The first key of ${name}`} label="Admin key" secret={action.last.adminKey} onClose={onClose}>
      Give it to the tenant's admin, who signs in with it and invites the members. You cannot issue another.
    </SecretDialog>
  ) : (
    <FormDialog
      title="New tenant"
      submit="Create tenant"
      action={action}
      onSubmit={async () => (await action.run({ input: { name, slug } })) && onDone()}
      onClose={onClose}
    >
      <TextInput label="Name" required maxLength={255} data-autofocus value={name} onChange={setName} />
      <TextInput
        label="Slug"
        description="What its members sign in with: lower-case letters, digits, hyphens and underscores. It never changes."
        required
        pattern="[a-z0-9_\-]{1,63}"
        value={slug}
        onChange={setSlug}
      />
    </FormDialog>
  );
}
