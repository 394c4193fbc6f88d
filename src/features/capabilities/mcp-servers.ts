import { isDeepStrictEqual } from 'node:util';
import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { StepError, UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Offer } from '../../capabilities/tools/mcp/list-tools.js';
import {
  type McpServerDefinition,
  type McpServerSettings,
  mcpServerKind,
} from '../../capabilities/tools/mcp/server-kind.js';
import { selectToolsOf, syncTools } from '../../capabilities/tools/mcp/sync-tools.js';
import { lockNames } from '../../capabilities/registry/users.js';
import type { Capability, Transaction } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { type Registered, addCapability, present, requireCapability } from './capabilities.js';
import { type Tool, toolKind } from './tools.js';
import { type Trial, tryCapability } from './try-capability.js';

export { mcpServerKind };
export type McpServer = Registered<McpServerSettings>;

const LIST_TIMEOUT_MS = 30_000;

export async function registerMcpServer(ctx: RequestContext, input: { name: string }) {
  authorize(ctx.actor, 'create', 'Capability');
  const { tenantId } = ctx.actor;
  const offer = await requireOffer(ctx, mcpServerKind.define(input, { limits: ctx.limits, global: tenantId === null }));
  return ctx.transaction(async (tx) => {
    const row = await addCapability(ctx, tx, mcpServerKind, input);
    await syncTools(tx, ctx.capabilities.registry, row, offer);
    return { mcpServer: present(mcpServerKind, row), skipped: offer.skipped };
  });
}

/** Applies the changes, if any, and takes the tools that the server then lists. */
export async function updateMcpServer(ctx: RequestContext, id: string, changes: object, action = 'updated') {
  const { registry } = ctx.capabilities;
  const seen = await ctx.transaction((tx) => requireCapability(ctx, tx, mcpServerKind, id, 'edit'));
  const offer = await requireOffer(ctx, registry.preview(mcpServerKind, seen, changes));
  return ctx.transaction(async (tx) => {
    const row = await registry.update(tx, mcpServerKind, seen, changes);
    if (!isDeepStrictEqual(registry.preview(mcpServerKind, row, {}), offer.definition)) {
      throw new UserError('CONFLICT', 'The MCP server was changed while its tools were being listed. Try again.');
    }
    const tools = await syncTools(tx, registry, row, offer);
    await recordAudit(ctx, tx, `mcpServer.${action}`, row, { name: row.name, changed: Object.keys(changes), ...tools });
    return { mcpServer: present(mcpServerKind, row), skipped: offer.skipped };
  });
}

/** Lists its tools and changes nothing. */
export function tryMcpServer(ctx: RequestContext, id: string): Promise<Trial> {
  return tryCapability(ctx, mcpServerKind, id, async (_ports, _name, options, row) => {
    const definition = ctx.capabilities.registry.preview(mcpServerKind, row, {});
    const global = row.tenantId === null;
    const { tools } = await ctx.capabilities.listMcpTools(callerOf(ctx), definition, { ...options, global });
    return { tools: tools.map(({ name }) => name) };
  });
}

export function deleteMcpServer(ctx: RequestContext, id: string): Promise<string> {
  return ctx.transaction(async (tx) => {
    const row = await lockServer(ctx, tx, id);
    const { removed } = await syncTools(tx, ctx.capabilities.registry, row);
    await ctx.capabilities.registry.remove(tx, row);
    await recordAudit(ctx, tx, 'mcpServer.deleted', row, { name: row.name, removed });
    return row.id;
  });
}

/** For a server that the caller was allowed to see. */
export async function listToolsOfServer(ctx: RequestContext, { id, global }: McpServer): Promise<Tool[]> {
  const rows = await ctx.transaction((tx) => selectToolsOf(tx, { id, tenantId: global ? null : ctx.actor.tenantId }));
  return rows.map((row) => present(toolKind, row));
}

/** So that no refresh adds a tool after its server's were removed. */
async function lockServer(ctx: RequestContext, tx: Transaction, id: string): Promise<Capability> {
  const row = await requireCapability(ctx, tx, mcpServerKind, id, 'delete');
  await lockNames(tx, [row], 'change');
  return row;
}

/** It waits for the server, so it is never called within a transaction. */
async function requireOffer(ctx: RequestContext, definition: McpServerDefinition): Promise<Offer> {
  const signal = AbortSignal.timeout(LIST_TIMEOUT_MS);
  const options = { signal, idempotencyKey: newId('try'), global: ctx.actor.tenantId === null };
  try {
    return await ctx.capabilities.listMcpTools(callerOf(ctx), definition, options);
  } catch (error) {
    if (signal.aborted) throw new UserError('TIMEOUT', `The MCP server listed no tools within ${LIST_TIMEOUT_MS} ms.`);
    throw error instanceof StepError ? new UserError(error.code, error.message) : error;
  }
}

function callerOf({ actor }: RequestContext): string {
  return actor.tenantId ?? actor.id;
}
