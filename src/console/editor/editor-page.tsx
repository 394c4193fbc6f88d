import { Paper } from '@mantine/core';
import { Rocket } from 'lucide-react';
import { useNavigate } from 'react-router';
import { useRead } from '../api/use-read.js';
import { WithNodeTypes } from '../ir/with-node-types.js';
import { NotFound } from '../shell/dead-ends.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { RunForm } from '../testing/run-form.js';
import { EmptyState } from '../ui/empty-state.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { useWorkflow } from '../workflows/open-workflow.js';
import { DRAFT, storedOf } from './draft-server.js';
import { Editor } from './editor.js';

export function EditorPage() {
  return useWorkspace().may('workflows.read') ? <DraftPage /> : <StartPage />;
}

function DraftPage() {
  const reading = useRead(DRAFT, { workflowId: useWorkflow().workflow.id });
  return (
    <WithNodeTypes>
      <Loaded reading={reading}>
        {({ workflow }) => (workflow ? <Editor opened={storedOf(workflow.draft)} /> : <NotFound />)}
      </Loaded>
    </WithNodeTypes>
  );
}

/** For a role that may run a workflow, but not look inside it. */
function StartPage() {
  const workspace = useWorkspace();
  const { id, liveVersion } = useWorkflow().workflow;
  const navigate = useNavigate();
  if (!liveVersion) {
    return (
      <EmptyState icon={Rocket} title="This workflow is not published yet">
        You can run it once someone has published a version.
      </EmptyState>
    );
  }
  return (
    <Page title="Start a run" description={`This runs the live version, ${liveVersion.version}.`}>
      <Paper withBorder p="lg" maw={640}>
        <RunForm workflowId={id} onStarted={(runId) => void navigate(paths.run(workspace.id, runId))} />
      </Paper>
    </Page>
  );
}
