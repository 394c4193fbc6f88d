import { Button } from '@mantine/core';
import { useNavigate } from 'react-router';
import { useAction } from '../../api/use-action.js';
import type { TenantDetailsQuery } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { Confirm } from '../../ui/confirm.js';
import { announceRefusals } from '../../ui/refusals.js';
import { NameDialog } from '../parts/name-dialog.js';
import { useDialog } from '../parts/use-dialog.js';

const RENAME = graphql(`
  mutation RenameTenant($input: TenantRenameInput!) {
    payload: tenantRename(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const SUSPEND = graphql(`
  mutation SuspendTenant($tenantId: ID!) {
    payload: tenantSuspend(input: { tenantId: $tenantId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const RESUME = graphql(`
  mutation ResumeTenant($tenantId: ID!) {
    payload: tenantResume(input: { tenantId: $tenantId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const DELETE = graphql(`
  mutation DeleteTenant($input: TenantDeleteInput!) {
    payload: tenantDelete(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export interface TenantProps {
  tenant: NonNullable<TenantDetailsQuery['tenant']>;
  reload(this: void): void;
}

export function TenantActions({ tenant: { id: tenantId, name, slug, status }, reload }: TenantProps) {
  const navigate = useNavigate();
  const resuming = useAction(RESUME, announceRefusals);
  const dialog = useDialog();
  const ends = { onDone: reload, onClose: dialog.close };
  const rename = () =>
    dialog.open(
      <NameDialog
        title="Rename the tenant"
        submit="Save"
        name={name}
        mutation={RENAME}
        variables={(typed) => ({ input: { tenantId, name: typed } })}
        {...ends}
      />,
    );
  const suspend = () =>
    dialog.open(
      <Confirm title={`Suspend ${name}?`} submit="Suspend tenant" mutation={SUSPEND} variables={{ tenantId }} {...ends}>
        It can start no run and upload nothing until you resume it. It keeps its data, its members can sign in, and the
        runs that it has started go on.
      </Confirm>,
    );
  const remove = () =>
    dialog.open(
      <Confirm
        title={`Delete ${name}?`}
        submit="Delete tenant"
        word={slug}
        mutation={DELETE}
        variables={{ input: { tenantId, slug } }}
        onDone={() => void navigate('/tenants')}
        onClose={dialog.close}
      >
        Its members, keys, workflows, runs and files go for good, and so do its audit log and usage.
      </Confirm>,
    );

  return (
    <>
      <Button variant="default" onClick={rename}>
        Rename
      </Button>
      {status === 'SUSPENDED' ? (
        <Button loading={resuming.busy} onClick={() => void resuming.run({ tenantId }).then(reload)}>
          Resume
        </Button>
      ) : (
        <Button variant="default" onClick={suspend}>
          Suspend
        </Button>
      )}
      <Button variant="light" color="red" onClick={remove}>
        Delete
      </Button>
      {dialog.shown}
    </>
  );
}
