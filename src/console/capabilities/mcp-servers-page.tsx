import { Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { Plug } from 'lucide-react';
import { useAction } from '../api/use-action.js';
import { usePages } from '../api/use-pages.js';
import type { McpServerRegisterInput } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { announceRefusals } from '../ui/refusals.js';
import { RowButton } from '../ui/row-button.js';
import { CapabilityPage } from './capability-page.js';
import type { Kind, Skipped } from './kind.js';
import { type McpServer, TRANSPORTS, mcpServerFields } from './mcp-server-fields.js';

const SERVERS = graphql(`
  query McpServerList($after: String) {
    mcpServers(first: 100, after: $after) {
      nodes {
        id
        name
        global
        transport
        prefix
        only
        tools {
          name
          description
        }
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);

const REFRESH = graphql(`
  mutation RefreshMcpServer($input: McpServerRefreshInput!) {
    payload: mcpServerRefresh(input: $input) {
      skipped {
        ...Skipped
      }
      userErrors {
        ...Refusal
      }
    }
  }
`);

const kind: Kind<McpServer, McpServerRegisterInput> = {
  title: 'MCP servers',
  noun: 'MCP server',
  verb: 'Register',
  description: 'Servers of the Model Context Protocol. Workflows name their tools like any others.',
  icon: Plug,
  idKey: 'mcpServerId',
  loss: 'Its tools go with it.',
  columns: [
    { title: 'Reached by', cell: ({ transport }) => TRANSPORTS[transport] },
    { title: 'Prefix', cell: ({ prefix }) => prefix },
    { title: 'Tools', cell: ({ tools }) => tools.length },
  ],
  fields: mcpServerFields,
  details: ({ tools }) =>
    tools.length === 0 ? (
      <Text size="sm">It has no tools.</Text>
    ) : (
      tools.map(({ name, description }) => (
        <div key={name}>
          <Text size="sm" fw={500}>
            {name}
          </Text>
          <Text size="xs" c="dimmed">
            {description}
          </Text>
        </div>
      ))
    ),
  register: graphql(`
    mutation RegisterMcpServer($input: McpServerRegisterInput!) {
      payload: mcpServerRegister(input: $input) {
        skipped {
          ...Skipped
        }
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  update: graphql(`
    mutation UpdateMcpServer($input: McpServerUpdateInput!) {
      payload: mcpServerUpdate(input: $input) {
        skipped {
          ...Skipped
        }
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  remove: graphql(`
    mutation DeleteMcpServer($input: McpServerDeleteInput!) {
      payload: mcpServerDelete(input: $input) {
        userErrors {
          ...Refusal
        }
      }
    }
  `),
  trial: {
    effect: () => 'This asks the server for its tools, and changes nothing.',
    mutation: graphql(`
      mutation TryMcpServer($input: McpServerTryInput!) {
        payload: mcpServerTry(input: $input) {
          trial {
            ...TrialOutcome
          }
          userErrors {
            ...Refusal
          }
        }
      }
    `),
  },
};

export function McpServersPage() {
  const pages = usePages(SERVERS, {}, (data) => data.mcpServers);
  return (
    <CapabilityPage
      kind={kind}
      pages={pages}
      rowActions={(server, onSaved) => <Refresh server={server} onDone={onSaved} />}
    />
  );
}

function Refresh({ server, onDone }: { server: McpServer; onDone(this: void, skipped: Skipped[]): void }) {
  const action = useAction(REFRESH, announceRefusals);

  async function refresh() {
    const refreshed = await action.run({ input: { mcpServerId: server.id } });
    if (!refreshed) return;
    notifications.show({ message: `The tools of ${server.name} are up to date.` });
    onDone(refreshed.skipped ?? []);
  }
  return <RowButton verb="Refresh" of={server.name} loading={action.busy} onClick={() => void refresh()} />;
}
