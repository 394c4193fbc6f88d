import { TextInput } from '@mantine/core';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import type { JsonObject } from '../api/json.js';
import { useAction } from '../api/use-action.js';
import { graphql } from '../generated/index.js';
import { paths } from '../shell/paths.js';
import { useWorkspace } from '../shell/viewer.js';
import { FormDialog } from '../ui/form-dialog.js';

const CREATE = graphql(`
  mutation CreateWorkflow($input: WorkflowCreateInput!) {
    payload: workflowCreate(input: $input) {
      workflow {
        id
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

/** It has no problems, and with the start selected, a node from the palette goes between the two. */
const FIRST_NODES: JsonObject[] = [
  { id: 'start', type: 'start', next: 'end' },
  { id: 'end', type: 'end' },
];

const keyFrom = (name: string) => (name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('_');

export function CreateDialog({ onClose }: { onClose(this: void): void }) {
  const workspaceId = useWorkspace().id;
  const navigate = useNavigate();
  const create = useAction(CREATE);
  const [name, setName] = useState('');
  const [ownKey, setOwnKey] = useState<string>();
  const key = ownKey ?? keyFrom(name);

  async function submit() {
    const ir = { id: key.trim(), name: name.trim(), nodes: FIRST_NODES };
    const workflow = (await create.run({ input: { workspaceId, ir } }))?.workflow;
    if (workflow) await navigate(`${paths.workflow(workspaceId, workflow.id)}?node=start`);
  }

  const field = { required: true, withAsterisk: false, maxLength: 255, pattern: '.*\\S.*' };
  return (
    <FormDialog title="New workflow" submit="Create" action={create} onSubmit={submit} onClose={onClose}>
      <TextInput
        {...field}
        label="Name"
        placeholder="Order refund"
        data-autofocus
        value={name}
        onChange={({ currentTarget }) => setName(currentTarget.value)}
      />
      <TextInput
        {...field}
        label="Key"
        description="What other workflows and the API call it. It cannot be changed later."
        placeholder="order_refund"
        value={key}
        onChange={({ currentTarget }) => setOwnKey(currentTarget.value)}
      />
    </FormDialog>
  );
}
