import { afterAll } from 'vitest';
import { startMcpServer } from '../../support/mcp-server.js';
import { capabilityRows, standIn } from './capabilities.js';
import { type Row, developers, mutation, unique } from './rows.js';

const mcp = await startMcpServer([{ name: 'ping' }]);
afterAll(() => mcp.close());

const servers = capabilityRows('mcpServer', { registration: { http: { url: mcp.url } }, changes: { only: ['ping'] } });
const document = JSON.stringify({ openapi: '3.1.0', paths: { '/ping': { get: {} } } });

export const tools: Record<string, Row> = {
  ...servers,
  mcpServerRefresh: {
    ...servers.mcpServerUpdate,
    request: (mcpServerId) => mutation('mcpServerRefresh', { mcpServerId }),
    audit: 'mcpServer.refreshed',
  },
  toolsImport: {
    allowed: [...developers, 'operator'],
    tenantWide: true,
    request: () => mutation('toolsImport', { document, baseUrl: standIn.url, prefix: unique() }),
    audit: 'tool.registered',
  },
};
