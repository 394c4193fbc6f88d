import { Text } from '@mantine/core';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/form-dialog.js';
import { DiffBetween } from './diff.js';

const ROLL_BACK = graphql(`
  mutation VersionRollBack($input: WorkflowRollbackInput!) {
    payload: workflowRollback(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  workflowId: string;
  version: string;
  live: string;
  canary: string | undefined;
  onDone(this: void): void;
  onClose(this: void): void;
}

export function RollbackDialog({ workflowId, version, live, canary, onDone, onClose }: Props) {
  const rollBack = useAction(ROLL_BACK);
  return (
    <FormDialog
      title={`Roll back to ${version}?`}
      submit="Roll back"
      size="xl"
      action={rollBack}
      onSubmit={async () => (await rollBack.run({ input: { workflowId, version } })) && onDone()}
      onClose={onClose}
    >
      <Text size="sm">
        It becomes the live version in place of {live}, with the changes below. Runs in flight and the draft stay as
        they are.{canary && ` The canary, ${canary}, ends.`}
      </Text>
      <DiffBetween workflowId={workflowId} from={live} to={version} />
    </FormDialog>
  );
}
