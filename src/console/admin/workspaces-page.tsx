import { Button, Code } from '@mantine/core';
import { Boxes, Plus } from 'lucide-react';
import { usePages } from '../api/use-pages.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { useViewer } from '../shell/viewer.js';
import { Confirm } from '../ui/confirm.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatTime } from '../ui/format.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { RowButton, RowButtons } from '../ui/row-button.js';
import { StatusBadge } from '../ui/status-badge.js';
import { Named } from './parts/cells.js';
import { NameDialog } from './parts/name-dialog.js';
import { useDialog } from './parts/use-dialog.js';
import { useFilters } from './parts/use-filters.js';

const WORKSPACES = graphql(`
  query AdminWorkspaces($after: String) {
    workspaces(first: 50, after: $after) {
      nodes {
        id
        name
        createdAt
        deleting
        permissions
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const CREATE = graphql(`
  mutation CreateWorkspace($name: String!) {
    payload: workspaceCreate(input: { name: $name }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const RENAME = graphql(`
  mutation RenameWorkspace($input: WorkspaceRenameInput!) {
    payload: workspaceRename(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const DELETE = graphql(`
  mutation DeleteWorkspace($workspaceId: ID!) {
    payload: workspaceDelete(input: { workspaceId: $workspaceId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function WorkspacesPage() {
  const { tenantPermissions, reload } = useViewer();
  const [filters, change] = useFilters();
  const pages = usePages(WORKSPACES, {}, (data) => data.workspaces);
  const dialog = useDialog();
  const mayCreate = tenantPermissions.includes('workspaces.create');
  const onDone = () => (pages.reload(), reload());
  const rename = (workspaceId: string, name: string) =>
    dialog.open(
      <NameDialog
        title="Rename the workspace"
        submit="Save"
        name={name}
        mutation={RENAME}
        variables={(typed) => ({ input: { workspaceId, name: typed } })}
        onDone={onDone}
        onClose={dialog.close}
      />,
    );
  const remove = (workspaceId: string, name: string) =>
    dialog.open(
      <Confirm
        title={`Delete ${name}?`}
        submit="Delete workspace"
        word={name}
        mutation={DELETE}
        variables={{ workspaceId }}
        onDone={onDone}
        onClose={dialog.close}
      >
        Its workflows go for good, with their versions, schedules and runs. So do the roles and invitations for it, and
        its keys are revoked.
      </Confirm>,
    );

  return (
    <Page
      title="Workspaces"
      description="Each holds a team's workflows and runs. A role can be granted for just one."
      actions={
        mayCreate && (
          <Button leftSection={<Plus size={16} />} onClick={() => change({ new: '1' })}>
            New workspace
          </Button>
        )
      }
    >
      <PagedTable
        pages={pages}
        empty={
          <EmptyState icon={Boxes} title="No workspaces yet">
            Workflows live in a workspace, so a tenant needs at least one.
          </EmptyState>
        }
        columns={[
          {
            title: 'Workspace',
            cell: ({ id, name, deleting, permissions }) => (
              <Named
                name={name}
                to={!deleting && permissions.includes('workflows.read') ? paths.workflows(id) : undefined}
              />
            ),
          },
          { title: 'Id', cell: ({ id }) => <Code>{id}</Code> },
          { title: 'Created', cell: ({ createdAt }) => formatTime(createdAt) },
          {
            title: '',
            cell: ({ id, name, deleting }) =>
              deleting ? (
                <StatusBadge status="DELETING" />
              ) : (
                tenantPermissions.includes('workspaces.manage') && (
                  <RowButtons>
                    <RowButton verb="Rename" of={name} onClick={() => rename(id, name)} />
                    <RowButton verb="Delete" of={name} danger onClick={() => remove(id, name)} />
                  </RowButtons>
                )
              ),
          },
        ]}
      />
      {mayCreate && filters.new && (
        <NameDialog
          title="New workspace"
          submit="Create workspace"
          mutation={CREATE}
          variables={(name) => ({ name })}
          onDone={onDone}
          onClose={() => change({ new: null })}
        />
      )}
      {dialog.shown}
    </Page>
  );
}
