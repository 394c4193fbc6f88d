import { Badge, Button } from '@mantine/core';
import { Plus } from 'lucide-react';
import { graphql } from '../generated/index.js';
import { Confirm } from '../ui/confirm.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { RowButton, RowButtons } from '../ui/row-button.js';
import { asPages } from './parts/as-pages.js';
import { Named } from './parts/cells.js';
import { Part } from './parts/part.js';
import { useDialog } from './parts/use-dialog.js';
import { type Role, WithRoles, useGranting } from './roles/granting.js';
import { PermissionMatrix } from './roles/permission-matrix.js';
import { RoleDialog } from './roles/role-dialog.js';

const DELETE = graphql(`
  mutation DeleteRole($roleId: ID!) {
    payload: roleDelete(input: { roleId: $roleId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function RolesPage() {
  return (
    <WithRoles>
      <Roles />
    </WithRoles>
  );
}

function Roles() {
  const { roles, may, holds, reload } = useGranting();
  const dialog = useDialog();
  const manages = may('roles.manage', null);
  const edit = (role: Role) => dialog.open(<RoleDialog role={role} onClose={dialog.close} />);
  const create = (permissions: string[]) => edit({ id: null, name: '', description: '', permissions });
  const remove = (roleId: string, name: string) =>
    dialog.open(
      <Confirm
        title={`Delete ${name}?`}
        submit="Delete role"
        mutation={DELETE}
        variables={{ roleId }}
        onDone={reload}
        onClose={dialog.close}
      >
        This works only while no member, key, invitation or group has the role.
      </Confirm>,
    );

  return (
    <Page
      title="Roles"
      description="What members and keys may do, in the whole tenant or in one workspace."
      actions={
        manages && (
          <Button leftSection={<Plus size={16} />} onClick={() => create([])}>
            New role
          </Button>
        )
      }
    >
      <PagedTable
        pages={asPages(roles.map((role) => ({ id: role.name, role })))}
        empty={null}
        columns={[
          { title: 'Role', cell: ({ role }) => <Named name={role.name} below={role.description} /> },
          {
            title: 'Kind',
            cell: ({ role }) => (role.id ? <Badge>Custom</Badge> : <Badge color="gray">Built in</Badge>),
          },
          { title: 'Permissions', cell: ({ role }) => role.permissions.length },
          manages && {
            title: '',
            cell: ({ role, role: { id, name } }) =>
              holds(name, null) && (
                <RowButtons>
                  {id && <RowButton verb="Edit" of={name} onClick={() => edit(role)} />}
                  {id && <RowButton verb="Delete" of={name} danger onClick={() => remove(id, name)} />}
                  <RowButton verb="Duplicate" of={name} onClick={() => create(role.permissions)} />
                </RowButtons>
              ),
          },
        ]}
      />
      <Part title="Permissions">
        <PermissionMatrix />
      </Part>
      {dialog.shown}
    </Page>
  );
}
