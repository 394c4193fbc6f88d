import { graphql } from '../generated/index.js';
import { Confirm } from '../ui/confirm.js';

const DELETE = graphql(`
  mutation DeleteWorkflow($workflowId: ID!) {
    payload: workflowDelete(input: { workflowId: $workflowId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  workflow: { id: string; name: string };
  onDone(this: void): void;
  onClose(this: void): void;
}

export function DeleteDialog({ workflow, ...ends }: Props) {
  return (
    <Confirm
      title="Delete this workflow?"
      submit="Delete"
      mutation={DELETE}
      variables={{ workflowId: workflow.id }}
      {...ends}
    >
      <b>{workflow.name}</b> is deleted for good, with its versions, test cases, schedules and runs.
    </Confirm>
  );
}
