import { tenantIdOf } from '../access/actor.js';
import { UserError } from '../base/errors.js';
import { registerCapability } from '../features/capabilities/capabilities.js';
import { connectionKind, originOf } from '../features/capabilities/connections.js';
import { modelKind } from '../features/capabilities/models.js';
import { toolKind } from '../features/capabilities/tools.js';
import type { RequestContext } from '../features/context.js';
import type { CapabilitiesFile } from './capabilities-file.js';
import { fillKnowledgeBase } from './fill-knowledge-base.js';

/** Whoever started this process chose these addresses, so this one tenant may reach them even if they are private. */
export async function registerCapabilities(
  ctx: RequestContext,
  { models, tools, connections, knowledgeBases }: CapabilitiesFile,
): Promise<void> {
  const tenantId = tenantIdOf(ctx.actor);
  for (const model of models) {
    await registerCapability(ctx, modelKind, model).catch(blame(`The model "${model.name}"`));
    if (model.baseUrl) ctx.capabilities.allowEgress(tenantId, model.baseUrl);
  }
  for (const base of knowledgeBases)
    await fillKnowledgeBase(ctx, base).catch(blame(`The knowledge base "${base.name}"`));
  for (const connection of connections) {
    await registerCapability(ctx, connectionKind, connection).catch(blame(`The connection "${connection.name}"`));
    const { secrets } = connectionKind.define(connection, { limits: ctx.limits, global: false });
    ctx.capabilities.allowEgress(tenantId, originOf(secrets));
  }
  for (const tool of tools) {
    await registerCapability(ctx, toolKind, tool).catch(blame(`The tool "${tool.name}"`));
    ctx.capabilities.allowEgress(tenantId, tool.http.url);
  }
}

function blame(subject: string) {
  return (error: unknown): never => {
    throw error instanceof UserError ? new UserError(error.code, `${subject}: ${error.message}`) : error;
  };
}
