import { Checkbox, Input, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useAction } from '../../api/use-action.js';
import { graphql } from '../../generated/index.js';
import { useViewer } from '../../shell/viewer.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { type Role, useGranting } from './granting.js';

const CREATE = graphql(`
  mutation CreateRole($input: RoleCreateInput!) {
    payload: roleCreate(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const UPDATE = graphql(`
  mutation UpdateRole($input: RoleUpdateInput!) {
    payload: roleUpdate(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

/** Changes a role that has an id, and otherwise makes one that starts from it. */
export function RoleDialog({ role: { id, ...initialValues }, onClose }: { role: Role; onClose(this: void): void }) {
  const { permissions, may, reload } = useGranting();
  const viewer = useViewer();
  const form = useForm({ initialValues });
  const [create, update] = [useAction(CREATE), useAction(UPDATE)];

  async function submit() {
    const { name, description, permissions: chosen } = form.values;
    const input = { description, permissions: chosen };
    if (!(await (id ? update.run({ input: { ...input, roleId: id } }) : create.run({ input: { ...input, name } }))))
      return;
    onClose();
    reload();
    viewer.reload();
  }

  return (
    <FormDialog
      title={id ? `Edit ${initialValues.name}` : 'New role'}
      submit={id ? 'Save' : 'Create role'}
      size="xl"
      action={id ? update : create}
      onSubmit={submit}
      onClose={onClose}
    >
      {!id && (
        <TextInput
          label="Name"
          description="Lower-case letters, digits, hyphens and underscores. It cannot be changed."
          required
          pattern="[a-z][a-z0-9_\-]{0,62}"
          data-autofocus
          {...form.getInputProps('name')}
        />
      )}
      <TextInput label="Description" maxLength={255} {...form.getInputProps('description')} />
      <Checkbox.Group label="Permissions" {...form.getInputProps('permissions')}>
        {id && <Input.Description>A change holds at once, for all who have the role.</Input.Description>}
        <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="xs" mt="xs">
          {permissions
            .filter(({ name }) => may(name, null))
            .map(({ name, description, tenantWide }) => (
              <Checkbox
                key={name}
                value={name}
                label={name}
                description={tenantWide ? `${description} Whole tenant only.` : description}
              />
            ))}
        </SimpleGrid>
      </Checkbox.Group>
    </FormDialog>
  );
}
