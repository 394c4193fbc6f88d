import { graphql } from '../generated/index.js';
import { Confirm } from '../ui/confirm.js';

export const CANCEL_RUN = graphql(`
  mutation CancelRun($runId: ID!) {
    payload: runCancel(input: { runId: $runId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  run: { id: string; workflow: { name: string } };
  onDone?(this: void): void;
  onClose(this: void): void;
}

export function CancelDialog({ run, ...ends }: Props) {
  return (
    <Confirm
      title={`Cancel this run of ${run.workflow.name}?`}
      submit="Cancel the run"
      mutation={CANCEL_RUN}
      variables={{ runId: run.id }}
      {...ends}
    >
      Its calls are cut off and its approvals closed. What it has already done is not undone.
    </Confirm>
  );
}
