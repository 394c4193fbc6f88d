import { Button, Group, Paper, Stack } from '@mantine/core';
import { useRead } from '../../api/use-read.js';
import { graphql } from '../../generated/index.js';
import { useViewer } from '../../shell/viewer.js';
import { Confirm } from '../../ui/confirm.js';
import { formatTime } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Nothing } from '../parts/cells.js';
import { Facts } from '../parts/facts.js';
import { Part } from '../parts/part.js';
import { useDialog } from '../parts/use-dialog.js';
import { GrantBadge } from '../roles/grant-badge.js';
import { ProviderDialog } from './provider-dialog.js';

const PROVIDER = graphql(`
  query SignOnProvider {
    oidcProvider {
      id
      issuer
      clientId
      hasClientSecret
      redirectUri
      scopes
      groupsClaim
      updatedAt
      mappings {
        group
        role
        workspace {
          id
          name
        }
      }
    }
  }
`);
const DELETE = graphql(`
  mutation DeleteSignOnProvider($providerId: ID!) {
    payload: oidcProviderDelete(input: { providerId: $providerId }) {
      userErrors {
        ...Refusal
      }
    }
  }
`);

export function SingleSignOn() {
  const viewer = useViewer();
  const reading = useRead(PROVIDER, {});
  const provider = reading.data?.oidcProvider;
  const dialog = useDialog();
  const ends = { onDone: () => (reading.reload(), viewer.reload()), onClose: dialog.close };
  const remove = (providerId: string) =>
    dialog.open(
      <Confirm
        title="Turn off single sign-on?"
        submit="Remove provider"
        mutation={DELETE}
        variables={{ providerId }}
        {...ends}
      >
        Its members are signed out and lose the roles that their groups gave them. Those with no password need a reset
        link to sign in again.
      </Confirm>,
    );

  return (
    <Part
      title="Single sign-on"
      description="Members sign in through your OpenID Connect provider, and their groups give them roles."
      actions={
        reading.data && (
          <>
            <Button variant="default" onClick={() => dialog.open(<ProviderDialog provider={provider} {...ends} />)}>
              {provider ? 'Edit' : 'Set up'}
            </Button>
            {provider && (
              <Button variant="light" color="red" onClick={() => remove(provider.id)}>
                Turn off
              </Button>
            )}
          </>
        )
      }
    >
      <Paper withBorder>
        <Loaded reading={reading}>
          {() =>
            provider ? (
              <Facts
                facts={{
                  Issuer: provider.issuer,
                  Client: `${provider.clientId} (${provider.hasClientSecret ? 'with a secret' : 'public'})`,
                  'Redirect address': provider.redirectUri,
                  Groups: (
                    <Stack gap={4}>
                      {provider.mappings.map(({ group, ...grant }, index) => (
                        <Group key={index} gap="xs">
                          {group} <GrantBadge {...grant} />
                        </Group>
                      ))}
                      {provider.mappings.length === 0 && 'None, so only those who are members already can sign in.'}
                    </Stack>
                  ),
                  'Last set': formatTime(provider.updatedAt),
                }}
              />
            ) : (
              <Nothing>No provider is set, so members sign in with a password.</Nothing>
            )
          }
        </Loaded>
      </Paper>
      {dialog.shown}
    </Part>
  );
}
