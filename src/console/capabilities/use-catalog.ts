import { useEffect, useState } from 'react';
import { type Client, type OperationResult, useClient } from 'urql';
import { describeError } from '../api/describe-error.js';
import type { Json } from '../api/json.js';
import type { PageEndFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useWorkspace } from '../shell/viewer.js';

interface Entry {
  name: string;
  description?: string | null;
  type?: string;
  inputSchema?: Json;
  outputSchema?: Json;
}

const MODELS = graphql(`
  query CatalogModels($after: String) {
    page: models(first: 100, after: $after) {
      nodes {
        name
        description: model
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const TOOLS = graphql(`
  query CatalogTools($after: String) {
    page: tools(first: 100, after: $after) {
      nodes {
        name
        description
        inputSchema
        outputSchema
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const AGENTS = graphql(`
  query CatalogAgents($after: String) {
    page: agents(first: 100, after: $after) {
      nodes {
        name
        description
        inputSchema
        outputSchema
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const CONNECTIONS = graphql(`
  query CatalogConnections($after: String) {
    page: connections(first: 100, after: $after) {
      nodes {
        name
        description
        type
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const BASES = graphql(`
  query CatalogKnowledgeBases($after: String) {
    page: knowledgeBases(first: 100, after: $after) {
      nodes {
        name
        description
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const MCP_SERVERS = graphql(`
  query CatalogMcpServers($after: String) {
    page: mcpServers(first: 100, after: $after) {
      nodes {
        name
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
`);
const WORKFLOWS = graphql(`
  query CatalogWorkflows($workspaceId: ID!, $after: String) {
    within: workspace(id: $workspaceId) {
      page: workflows(first: 100, after: $after) {
        nodes {
          name: key
          description: name
          inputSchema
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);
const VERSIONS = graphql(`
  query CatalogVersions($workspaceId: ID!, $key: String!, $after: String) {
    within: workflowByKey(workspaceId: $workspaceId, key: $key) {
      page: versions(first: 100, after: $after) {
        nodes {
          name: version
          description: notes
        }
        pageInfo {
          ...PageEnd
        }
      }
    }
  }
`);

type Page = { nodes: Entry[]; pageInfo: PageEndFragment };
type Variables = { workspaceId: string; key: string; after?: string | null };
type Ask = (
  client: Client,
  variables: Variables,
) => PromiseLike<Pick<OperationResult<{ page?: Page; within?: { page: Page } | null }>, 'data' | 'error'>>;
type Catalog = { entries?: Entry[]; error?: string };

const KINDS = new Map<string, [permission: string, ask: Ask]>([
  ['model', ['capabilities.read', (client, { after }) => client.query(MODELS, { after })]],
  ['tool', ['capabilities.read', (client, { after }) => client.query(TOOLS, { after })]],
  ['agent', ['capabilities.read', (client, { after }) => client.query(AGENTS, { after })]],
  ['connection', ['capabilities.read', (client, { after }) => client.query(CONNECTIONS, { after })]],
  ['knowledgeBase', ['capabilities.read', (client, { after }) => client.query(BASES, { after })]],
  ['mcpServer', ['capabilities.read', (client, { after }) => client.query(MCP_SERVERS, { after })]],
  ['workflow', ['workflows.read', (client, variables) => client.query(WORKFLOWS, variables)]],
  ['version', ['workflows.read', (client, variables) => client.query(VERSIONS, variables)]],
]);

/** All that is registered of a kind, or the versions of the workflow `key`. Nothing is asked that the role may not read. */
export function useCatalog(kind: string | undefined, key = ''): Catalog {
  const client = useClient();
  const workspace = useWorkspace();
  const workspaceId = workspace.id;
  const [permission, asker] = KINDS.get(kind ?? '') ?? [];
  const ask = permission && workspace.may(permission) ? asker : undefined;
  const [read, setRead] = useState<Catalog & { ask: Ask; key: string }>();

  useEffect(() => {
    if (!ask) return undefined;
    let isCurrent = true;
    void readAll(client, ask, { workspaceId, key }).then((all) => isCurrent && setRead({ ...all, ask, key }));
    return () => void (isCurrent = false);
  }, [client, ask, workspaceId, key]);
  return read && read.ask === ask && read.key === key ? read : {};
}

async function readAll(client: Client, ask: Ask, variables: Variables): Promise<Catalog> {
  // A tenant's own may have the name of a global one.
  const byName = new Map<string, Entry>();
  let page: Page | undefined;
  do {
    const { data, error } = await ask(client, { ...variables, after: page?.pageInfo.endCursor });
    if (error) return { error: describeError(error) };
    page = data?.page ?? data?.within?.page;
    for (const entry of page?.nodes ?? []) if (!byName.has(entry.name)) byName.set(entry.name, entry);
  } while (page?.pageInfo.hasNextPage);
  return { entries: [...byName.values()] };
}
