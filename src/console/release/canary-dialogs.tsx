import { Text } from '@mantine/core';
import { useState } from 'react';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { Confirm } from '../ui/confirm.js';
import { FormDialog } from '../ui/form-dialog.js';
import { DiffBetween } from './diff.js';
import { PercentInput } from './percent-input.js';

const UPDATE = graphql(`
  mutation CanaryShare($input: CanaryUpdateInput!) {
    payload: canaryUpdate(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const PROMOTE = graphql(`
  mutation CanaryPromote($workflowId: ID!) {
    payload: canaryPromote(input: { workflowId: $workflowId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const ABORT = graphql(`
  mutation CanaryAbort($workflowId: ID!) {
    payload: canaryAbort(input: { workflowId: $workflowId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  workflowId: string;
  live: string;
  canary: string;
  percent: number;
  onDone(this: void): void;
  onClose(this: void): void;
}

export function ShareDialog({ workflowId, canary, percent, onDone, onClose }: Props) {
  const update = useAction(UPDATE);
  const [share, setShare] = useState<number | string>(percent);
  return (
    <FormDialog
      title={`Change the share of ${canary}`}
      submit="Save"
      action={update}
      onSubmit={async () => (await update.run({ input: { workflowId, percent: Number(share) } })) && onDone()}
      onClose={onClose}
    >
      <PercentInput
        data-autofocus
        description="A caller or conversation always gets the same version. Raising the share moves none off the canary."
        value={share}
        onChange={setShare}
      />
    </FormDialog>
  );
}

export function PromoteDialog({ workflowId, live, canary, onDone, onClose }: Props) {
  const promote = useAction(PROMOTE);
  return (
    <FormDialog
      title={`Promote ${canary}?`}
      submit="Promote"
      size="xl"
      action={promote}
      onSubmit={async () => (await promote.run({ workflowId })) && onDone()}
      onClose={onClose}
    >
      <Text size="sm">It becomes the live version in place of {live}, and every new run gets these changes.</Text>
      <DiffBetween workflowId={workflowId} from={live} to={canary} />
    </FormDialog>
  );
}

export function AbortDialog({ workflowId, live, canary, onDone, onClose }: Props) {
  return (
    <Confirm
      title={`Abort ${canary}?`}
      submit="Abort"
      mutation={ABORT}
      variables={{ workflowId }}
      onDone={onDone}
      onClose={onClose}
    >
      Every new run gets {live}. Runs in flight finish as they began, and {canary} stays in the history.
    </Confirm>
  );
}
