import { Button } from '@mantine/core';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useAction } from '../../api/use-action.js';
import type { MemberDetailsQuery } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { Confirm } from '../../ui/confirm.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { PagedTable } from '../../ui/paged-table.js';
import { RowButton } from '../../ui/row-button.js';
import { asPages } from '../parts/as-pages.js';
import { Named, Nothing } from '../parts/cells.js';
import { Part } from '../parts/part.js';
import { useDialog } from '../parts/use-dialog.js';
import { GrantFields, useBlankGrant } from '../roles/grant-fields.js';
import { useGranting } from '../roles/granting.js';

const GRANT = graphql(`
  mutation GrantRole($input: GrantCreateInput!) {
    payload: grantCreate(input: $input) {
      userErrors {
        ...Refusal
      }
    }
  }
`);
const REVOKE = graphql(`
  mutation RevokeGrant($grantId: ID!) {
    payload: grantRevoke(input: { grantId: $grantId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

type Grant = NonNullable<MemberDetailsQuery['member']>['grants'][number];

interface Props {
  memberId: string;
  onChange(this: void): void;
}

export function Grants({ grants, ...props }: Props & { grants: Grant[] }) {
  const { roles, may, holds, offers } = useGranting();
  const dialog = useDialog();
  const mayRevoke = ({ role, source, workspace }: Grant) =>
    source === 'MANUAL' && may('roles.grant', workspace?.id ?? null) && holds(role, workspace?.id ?? null);
  const revoke = ({ id, role, workspace }: Grant) =>
    dialog.open(
      <Confirm
        title="Revoke this role?"
        submit="Revoke role"
        mutation={REVOKE}
        variables={{ grantId: id }}
        onDone={props.onChange}
        onClose={dialog.close}
      >
        The member loses {role} in {workspace?.name ?? 'the whole tenant'} at once.
      </Confirm>,
    );

  return (
    <Part
      title="Roles"
      description="They add up."
      actions={
        offers('roles.grant').length > 0 && (
          <Button
            leftSection={<Plus size={16} />}
            onClick={() => dialog.open(<GrantDialog {...props} onClose={dialog.close} />)}
          >
            Grant a role
          </Button>
        )
      }
    >
      <PagedTable
        pages={asPages(grants)}
        empty={<Nothing>No role that you can see.</Nothing>}
        columns={[
          {
            title: 'Role',
            cell: ({ role }) => <Named name={role} below={roles.find(({ name }) => name === role)?.description} />,
          },
          { title: 'Where', cell: ({ workspace }) => workspace?.name ?? 'Whole tenant' },
          { title: 'From', cell: ({ source }) => (source === 'MANUAL' ? 'Granted here' : 'Single sign-on') },
          {
            title: '',
            cell: (grant) =>
              mayRevoke(grant) && <RowButton verb="Revoke" of={grant.role} danger onClick={() => revoke(grant)} />,
          },
        ]}
      />
      {dialog.shown}
    </Part>
  );
}

function GrantDialog({ memberId, onChange, onClose }: Props & { onClose(this: void): void }) {
  const [grant, setGrant] = useState(useBlankGrant('roles.grant'));
  const action = useAction(GRANT);

  async function submit() {
    if (!(await action.run({ input: { memberId, ...grant } }))) return;
    onClose();
    onChange();
  }

  return (
    <FormDialog title="Grant a role" submit="Grant" action={action} onSubmit={submit} onClose={onClose}>
      <GrantFields permission="roles.grant" value={grant} onChange={setGrant} />
    </FormDialog>
  );
}
