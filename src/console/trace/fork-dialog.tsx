import { Checkbox, Text } from '@mantine/core';
import { useState } from 'react';
import type { Json } from '../api/json.js';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/form-dialog.js';
import { OutputEditor } from './output-editor.js';

const FORK = graphql(`
  mutation TraceFork($input: RunForkInput!) {
    payload: runFork(input: $input) {
      run {
        id
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

export interface Fork {
  step: { id: string; nodeId: string };
  /** What to edit. Without it, the step runs again. */
  output?: Json;
}

interface Props {
  fork: Fork;
  mayUseDraft: boolean;
  beforeStart?(this: void): Promise<boolean>;
  onStarted(this: void, runId: string): void;
  onClose(this: void): void;
}

export function ForkDialog({ fork: { step, output: original }, mayUseDraft, beforeStart, onStarted, onClose }: Props) {
  const action = useAction(FORK);
  const isEdit = original !== undefined;
  const [output, setOutput] = useState(original);
  const [draft, setDraft] = useState(mayUseDraft && beforeStart !== undefined);
  const [isSaving, setSaving] = useState(false);
  const [problem, setProblem] = useState<string>();

  async function start() {
    // To the API, no output means that the step makes its call again.
    if (isEdit && (output ?? null) === null) return setProblem('Give an output to go on with.');
    setSaving(true);
    const isReady = !draft || ((await beforeStart?.()) ?? true);
    setSaving(false);
    setProblem(isReady ? undefined : 'The draft could not be saved, so it was not run.');
    const started = isReady ? await action.run({ input: { stepId: step.id, output, draft } }) : undefined;
    if (!started?.run) return;
    onClose();
    onStarted(started.run.id);
  }

  return (
    <FormDialog
      title={isEdit ? `Edit the output of ${step.nodeId}` : `Run again from ${step.nodeId}`}
      submit="Run from here"
      size={isEdit ? 'lg' : 'md'}
      action={{
        busy: isSaving || action.busy,
        refusals: problem ? [{ code: 'NOT_READY', message: problem }] : action.refusals,
      }}
      onSubmit={start}
      onClose={onClose}
    >
      <Text size="sm" c="dimmed">
        A new run reuses what came before, and{' '}
        {isEdit ? 'goes on as if this step had given this output' : 'does this step again'}. The steps after it make
        their calls and ask for their approvals again.
      </Text>
      {isEdit && <OutputEditor value={output} onChange={setOutput} />}
      {mayUseDraft && (
        <Checkbox
          label="Use the current draft"
          description="Otherwise the workflow is the one that this run had."
          checked={draft}
          onChange={({ currentTarget }) => setDraft(currentTarget.checked)}
        />
      )}
    </FormDialog>
  );
}
