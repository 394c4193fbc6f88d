import { Autocomplete, Checkbox, Stack, TagsInput, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { useViewer } from '../shell/viewer.js';
import { FormDialog } from '../ui/form-dialog.js';
import { type Approval, nameOf } from './approval.js';

const CANDIDATES = graphql(`
  query ApprovalCandidates($workspaceId: ID!, $search: String) {
    members(workspaceId: $workspaceId, search: $search, first: 20) {
      nodes {
        email
      }
    }
    roles {
      name
      permissions
    }
  }
`);

const HAND_OVER = graphql(`
  mutation HandOverApproval($input: ApprovalHandOverInput!) {
    payload: approvalHandOver(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

const REASSIGN = graphql(`
  mutation ReassignApproval($input: ApprovalReassignInput!) {
    payload: approvalReassign(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

interface Props {
  approval: Approval;
  onDone(this: void): void;
  onClose(this: void): void;
}

/** Suggestions, for a viewer who may list members. Anyone else types a whole address. */
function useCandidates({ workspaceId }: Approval, typed: string) {
  const { permissions, member } = useViewer();
  const [search] = useDebouncedValue(typed.trim(), 250);
  const mayList = ['members.read', 'members.manage', 'roles.grant'].some((name) => permissions.includes(name));
  const { data } = useRead(CANDIDATES, mayList ? { workspaceId, search: search || null } : null, { keepsLast: true });
  const emails = data?.members.nodes.map(({ email }) => email) ?? [];
  return {
    emails,
    others: emails.filter((email) => email !== member?.email),
    roles: data?.roles.filter((role) => role.permissions.includes('approvals.decide')).map(({ name }) => name) ?? [],
  };
}

export function HandOverDialog({ approval, onDone, onClose }: Props) {
  const [user, setUser] = useState('');
  const { others } = useCandidates(approval, user);
  const action = useAction(HAND_OVER);
  return (
    <FormDialog
      title="Hand this approval over"
      submit="Hand over"
      action={action}
      onClose={onClose}
      onSubmit={async () => (await action.run({ input: { approvalId: approval.id, user: user.trim() } })) && onDone()}
    >
      <Text size="sm">They decide in your place, and you no longer can.</Text>
      <Autocomplete
        label="Email"
        required
        data-autofocus
        openOnFocus={false}
        inputMode="email"
        data={others}
        filter={({ options }) => options}
        value={user}
        onChange={setUser}
      />
    </FormDialog>
  );
}

export function ReassignDialog({ approval, onDone, onClose }: Props) {
  const [current] = useState(approval.assignees.users);
  const [kept, setKept] = useState(current.map(({ id }) => id));
  const [added, setAdded] = useState<string[]>([]);
  const [roles, setRoles] = useState(approval.assignees.roles);
  const [search, setSearch] = useState('');
  const candidates = useCandidates(approval, search);
  const action = useAction(REASSIGN);
  const input = { approvalId: approval.id, roles, users: [...kept, ...added] };
  return (
    <FormDialog
      title="Reassign this approval"
      submit="Reassign"
      action={action}
      onClose={onClose}
      onSubmit={async () => (await action.run({ input })) && onDone()}
    >
      <Text size="sm">Only those named here are asked. The deadline and the decisions so far stay.</Text>
      {current.length > 0 && (
        <Checkbox.Group label="Keep" value={kept} onChange={setKept}>
          <Stack gap="xs" mt={4}>
            {current.map((user) => (
              <Checkbox key={user.id} value={user.id} label={nameOf(user)} />
            ))}
          </Stack>
        </Checkbox.Group>
      )}
      <TagsInput
        label="Add people"
        placeholder="Email"
        data={candidates.emails}
        filter={({ options }) => options}
        value={added}
        onChange={setAdded}
        onSearchChange={setSearch}
      />
      <TagsInput label="Roles" data={candidates.roles} value={roles} onChange={setRoles} />
    </FormDialog>
  );
}
