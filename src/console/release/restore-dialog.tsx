import { Text } from '@mantine/core';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/form-dialog.js';
import { DiffBetween } from './diff.js';

const RESTORE = graphql(`
  mutation VersionRestore($input: WorkflowDraftRestoreInput!) {
    payload: workflowDraftRestore(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  workflowId: string;
  version: string;
  /** Of the draft that may be replaced. */
  revision: number;
  onDone(this: void): void;
  /** The draft has been saved since, so `revision` has to be read again. */
  onStale(this: void): void;
  onClose(this: void): void;
}

export function RestoreDialog({ workflowId, version, revision, onDone, onStale, onClose }: Props) {
  const restore = useAction(RESTORE, (refusals) => refusals.some(({ code }) => code === 'DRAFT_STALE') && onStale());
  const input = { workflowId, version, expectedRevision: revision };
  return (
    <FormDialog
      title={`Restore ${version} to the draft?`}
      submit="Replace the draft"
      size="xl"
      danger
      action={restore}
      onSubmit={async () => (await restore.run({ input })) && onDone()}
      onClose={onClose}
    >
      <Text size="sm">
        The draft changes as below, and what it has that was never published is lost. The live version stays as it is.
      </Text>
      <DiffBetween key={revision} workflowId={workflowId} from="draft" to={version} />
    </FormDialog>
  );
}
