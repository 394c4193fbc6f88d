import { ActionIcon, Anchor, Badge, Button, Code, Menu, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Download, Ellipsis, Plus, Search, SearchX, Trash2, Upload, Workflow } from 'lucide-react';
import { useState } from 'react';
import { Link, useSearchParams } from 'react-router';
import { usePages } from '../api/use-pages.js';
import { graphql } from '../generated/index.js';
import type { WorkflowHeadingFragment as Heading } from '../generated/graphql.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { EmptyState } from '../ui/empty-state.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { CreateDialog } from './create-dialog.js';
import { DeleteDialog } from './delete-dialog.js';
import { ExportDialog } from './export-dialog.js';
import { ImportDialog } from './import-dialog.js';
import { ReleaseBadges } from './release-badges.js';

const WORKFLOWS = graphql(`
  query WorkflowList($workspaceId: ID!, $search: String, $mayRead: Boolean!, $after: String) {
    workspace(id: $workspaceId) {
      workflows(search: $search, first: 50, after: $after) {
        nodes {
          ...WorkflowHeading
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);

type Dialog = { kind: 'create' } | { kind: 'import' } | { kind: 'export' | 'delete'; workflow: Heading };

export function WorkflowsPage() {
  const { id: workspaceId, name, may } = useWorkspace();
  const [params, setParams] = useSearchParams();
  const [typed, setTyped] = useState(params.get('search') ?? '');
  const [search] = useDebouncedValue(typed.trim(), 250);
  const variables = { workspaceId, search, mayRead: may('workflows.read') };
  const pages = usePages(WORKFLOWS, variables, (data) => data.workspace?.workflows);
  const [dialog, setDialog] = useState<Dialog>();
  const close = () => setDialog(undefined);
  const mayEdit = may('workflows.edit');

  const actions = mayEdit && (
    <>
      <Button variant="default" leftSection={<Upload size={16} />} onClick={() => setDialog({ kind: 'import' })}>
        Import
      </Button>
      <Button leftSection={<Plus size={16} />} onClick={() => setDialog({ kind: 'create' })}>
        New workflow
      </Button>
    </>
  );
  const invitation = mayEdit && (
    <Button variant="light" onClick={() => setDialog({ kind: 'create' })}>
      Draw the first one
    </Button>
  );

  return (
    <Page title="Workflows" description={`In the workspace ${name}.`} actions={actions}>
      <TextInput
        type="search"
        aria-label="Search workflows"
        placeholder="Search by name or key"
        leftSection={<Search size={16} />}
        maw={320}
        value={typed}
        onChange={({ currentTarget: { value } }) => {
          setTyped(value);
          setParams(value ? { search: value } : {}, { replace: true });
        }}
      />
      <PagedTable
        pages={pages}
        columns={[
          { title: 'Name', cell: (workflow) => <Name workflow={workflow} /> },
          { title: 'Key', cell: ({ key }) => <Code>{key}</Code> },
          {
            title: 'Version',
            cell: (workflow) =>
              workflow.deleting ? <Badge color="red">Being deleted</Badge> : <ReleaseBadges workflow={workflow} />,
          },
          { title: '', cell: (workflow) => <RowMenu workflow={workflow} onChoose={setDialog} /> },
        ]}
        empty={
          search ? (
            <EmptyState icon={SearchX} title="No workflow matches">
              None has that in its name or key.
            </EmptyState>
          ) : (
            <EmptyState icon={Workflow} title="No workflows yet" action={invitation}>
              A workflow joins models, tools and people into steps that you can test, publish and watch.
              {mayEdit && ' Draw one, or import one from Weft or Dify.'}
            </EmptyState>
          )
        }
      />
      {dialog?.kind === 'create' && <CreateDialog onClose={close} />}
      {dialog?.kind === 'import' && <ImportDialog onImported={pages.reload} onClose={close} />}
      {dialog?.kind === 'export' && <ExportDialog workflow={dialog.workflow} onClose={close} />}
      {dialog?.kind === 'delete' && <DeleteDialog workflow={dialog.workflow} onDone={pages.reload} onClose={close} />}
    </Page>
  );
}

function Name({ workflow: { id, name, deleting } }: { workflow: Heading }) {
  const to = paths.workflow(useWorkspace().id, id);
  if (deleting) return <Text size="sm">{name}</Text>;
  return (
    <Anchor component={Link} to={to} size="sm" fw={500} style={{ overflowWrap: 'anywhere' }}>
      {name}
    </Anchor>
  );
}

function RowMenu({ workflow, onChoose }: { workflow: Heading; onChoose(this: void, dialog: Dialog): void }) {
  const { may } = useWorkspace();
  const mayExport = may('workflows.read') && may('capabilities.read');
  if (workflow.deleting || !(mayExport || may('workflows.delete'))) return null;
  return (
    <Menu position="bottom-end" width={160}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" display="flex" ml="auto" aria-label={`Actions for ${workflow.name}`}>
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {mayExport && (
          <Menu.Item leftSection={<Download size={16} />} onClick={() => onChoose({ kind: 'export', workflow })}>
            Export
          </Menu.Item>
        )}
        {may('workflows.delete') && (
          <Menu.Item
            color="red"
            leftSection={<Trash2 size={16} />}
            onClick={() => onChoose({ kind: 'delete', workflow })}
          >
            Delete
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
