import { Text } from '@mantine/core';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { FormDialog } from '../ui/form-dialog.js';

const DELETE = graphql(`
  mutation DeleteWorkflow($workflowId: ID!) {
    payload: workflowDelete(input: { workflowId: $workflowId }) {
      userErrors {
        code
        message
        path
      }
    }
  }
`);

interface Props {
  workflow: { id: string; name: string };
  onDeleted(this: void): void;
  onClose(this: void): void;
}

export function DeleteDialog({ workflow, onDeleted, onClose }: Props) {
  const action = useAction(DELETE);

  async function submit() {
    if (!(await action.run({ workflowId: workflow.id }))) return;
    onDeleted();
    onClose();
  }

  return (
    <FormDialog
      title="Delete this workflow?"
      submit="Delete"
      danger
      action={action}
      onSubmit={submit}
      onClose={onClose}
    >
      <Text size="sm">
        <b>{workflow.name}</b> is deleted for good, with its versions, test cases, schedules and runs.
      </Text>
    </FormDialog>
  );
}
