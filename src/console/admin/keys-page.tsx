import { Button, SegmentedControl } from '@mantine/core';
import { KeyRound, Plus } from 'lucide-react';
import { usePages } from '../api/use-pages.js';
import type { ApiKeysQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useViewer } from '../shell/viewer.js';
import { Confirm } from '../ui/confirm.js';
import { EmptyState } from '../ui/empty-state.js';
import { formatTime } from '../ui/format.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/paged-table.js';
import { RowButton, RowButtons } from '../ui/row-button.js';
import { hasExpired } from './keys/lifetimes.js';
import { NewKeyDialog } from './keys/new-key-dialog.js';
import { RotateDialog } from './keys/rotate-dialog.js';
import { Named } from './parts/cells.js';
import { useDialog } from './parts/use-dialog.js';
import { useFilters } from './parts/use-filters.js';
import { GrantBadge } from './roles/grant-badge.js';
import { WithRoles, useGranting } from './roles/granting.js';

const KEYS = graphql(`
  query ApiKeys($working: Boolean!, $after: String) {
    apiKeys(working: $working, first: 50, after: $after) {
      nodes {
        id
        name
        role
        workspace {
          id
          name
        }
        createdBy {
          id
          name
        }
        createdAt
        expiresAt
        lastUsedAt
        oldSecretExpiresAt
        revokedAt
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const REVOKE = graphql(`
  mutation RevokeApiKey($apiKeyId: ID!) {
    payload: apiKeyRevoke(input: { apiKeyId: $apiKeyId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

type ApiKey = ApiKeysQuery['apiKeys']['nodes'][number];

export function KeysPage() {
  return (
    <WithRoles>
      <Keys />
    </WithRoles>
  );
}

function Keys() {
  const { principal } = useViewer();
  const { holds, offers } = useGranting();
  const [{ show }, change] = useFilters();
  const working = show !== 'ended';
  const pages = usePages(KEYS, { working }, (data) => data.apiKeys);
  const dialog = useDialog();
  const ends = { onDone: pages.reload, onClose: dialog.close };
  const revoke = ({ id, name }: ApiKey) =>
    dialog.open(
      <Confirm title={`Revoke ${name}?`} submit="Revoke key" mutation={REVOKE} variables={{ apiKeyId: id }} {...ends}>
        It stops working at once, and for good.{' '}
        {id === principal.id && 'You are signed in with it, and will be signed out.'}
      </Confirm>,
    );

  return (
    <Page
      title="API keys"
      description="What applications call Weft with. Each has one role."
      actions={
        offers('keys.manage').length > 0 && (
          <Button leftSection={<Plus size={16} />} onClick={() => dialog.open(<NewKeyDialog {...ends} />)}>
            New key
          </Button>
        )
      }
    >
      <SegmentedControl
        aria-label="Show"
        w="fit-content"
        data={[
          { value: 'working', label: 'Working' },
          { value: 'ended', label: 'Revoked or expired' },
        ]}
        value={working ? 'working' : 'ended'}
        onChange={(value) => change({ show: value })}
      />
      <PagedTable
        pages={pages}
        empty={
          <EmptyState icon={KeyRound} title={working ? 'No working keys' : 'No key has ended'}>
            An application that only starts workflows needs a key with the role runner.
          </EmptyState>
        }
        columns={[
          {
            title: 'Key',
            cell: ({ name, createdBy, createdAt }) => (
              <Named name={name} below={`By ${createdBy.name ?? createdBy.id}, ${formatTime(createdAt)}`} />
            ),
          },
          { title: 'Role', cell: ({ role, workspace }) => <GrantBadge role={role} workspace={workspace} /> },
          { title: 'Last used', cell: ({ lastUsedAt }) => (lastUsedAt ? formatTime(lastUsedAt) : 'Never') },
          { title: working ? 'Expires' : 'Ended', cell: describeEnd },
          {
            title: '',
            cell: (key) =>
              !key.revokedAt &&
              holds(key.role, key.workspace?.id ?? null) && (
                <RowButtons>
                  <RowButton
                    verb="Rotate"
                    of={key.name}
                    onClick={() => dialog.open(<RotateDialog apiKey={key} {...ends} />)}
                  />
                  <RowButton verb="Revoke" of={key.name} danger onClick={() => revoke(key)} />
                </RowButtons>
              ),
          },
        ]}
      />
      {dialog.shown}
    </Page>
  );
}

function describeEnd({ revokedAt, expiresAt, oldSecretExpiresAt: old }: ApiKey): string {
  if (revokedAt) return `Revoked ${formatTime(revokedAt)}`;
  const end = expiresAt ? formatTime(expiresAt) : 'Never';
  return old && !hasExpired({ expiresAt: old }) ? `${end} (old secret: ${formatTime(old)})` : end;
}
