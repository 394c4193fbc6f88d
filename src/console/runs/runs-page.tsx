import { Button, Modal } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Play } from 'lucide-react';
import { useNavigate, useParams, useSearchParams } from 'react-router';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { RunForm } from '../testing/run-form.js';
import { Page } from '../ui/page.js';
import { FilterBar } from './filter-bar.js';
import { RunTable } from './run-table.js';

const LIVE_VERSION = graphql(`
  query VersionToRun($id: ID!) {
    workflow(id: $id) {
      liveVersion {
        version
      }
    }
  }
`);

export function RunsPage() {
  const { may } = useWorkspace();
  const { workflowId: ownId } = useParams();
  const [params] = useSearchParams();
  const workflowId = ownId ?? (params.get('workflow') || undefined);
  return (
    <Page
      title="Runs"
      description={`${may('runs.read') ? 'Every run' : 'Your runs'} of this ${ownId ? 'workflow' : 'workspace'}, newest first.`}
      actions={ownId && may('runs.start') && <StartRun workflowId={ownId} />}
    >
      <FilterBar workflowId={workflowId} choosesWorkflow={!ownId} />
      <RunTable key={`${ownId}?${params}`} workflowId={workflowId} params={params} />
    </Page>
  );
}

function StartRun({ workflowId }: { workflowId: string }) {
  const workspace = useWorkspace();
  const navigate = useNavigate();
  const [opened, { open, close }] = useDisclosure();
  const live = useRead(LIVE_VERSION, { id: workflowId }).data?.workflow?.liveVersion;
  if (!live) return null;
  return (
    <>
      <Button leftSection={<Play size={16} />} onClick={open}>
        Run
      </Button>
      <Modal
        opened={opened}
        onClose={close}
        title={`Run version ${live.version}`}
        size="lg"
        closeOnClickOutside={false}
      >
        <RunForm workflowId={workflowId} onStarted={(id) => void navigate(paths.run(workspace.id, id))} />
      </Modal>
    </>
  );
}
