import { listCapabilities } from '../../features/capabilities/capabilities.js';
import {
  deleteMcpServer,
  listToolsOfServer,
  mcpServerKind,
  registerMcpServer,
  tryMcpServer,
  updateMcpServer,
} from '../../features/capabilities/mcp-servers.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const mcpServers: Resolvers = {
  Query: {
    mcpServers: (_, page, ctx) => listCapabilities(ctx, mcpServerKind, page),
  },
  Mutation: {
    mcpServerRegister: (_, { input }, ctx) => payloadOf(registerMcpServer(ctx, input)),
    mcpServerUpdate: (_, { input: { mcpServerId, ...changes } }, ctx) =>
      payloadOf(updateMcpServer(ctx, mcpServerId, changes)),
    mcpServerRefresh: (_, { input }, ctx) => payloadOf(updateMcpServer(ctx, input.mcpServerId, {}, 'refreshed')),
    mcpServerTry: (_, { input }, ctx) => payload('trial', tryMcpServer(ctx, input.mcpServerId)),
    mcpServerDelete: (_, { input }, ctx) => payload('deletedId', deleteMcpServer(ctx, input.mcpServerId)),
  },
  McpServer: {
    tools: (server, _, ctx) => listToolsOfServer(ctx, server),
  },
};
