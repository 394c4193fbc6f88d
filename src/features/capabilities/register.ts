import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import type { Json } from '../../base/json.js';
import type { Capability, Transaction } from '../../db/database.js';
import { requireJson, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';

export function registerModel(ctx: RequestContext, input: { name: string }): Promise<Capability> {
  return register(ctx, input.name, (tx) => ctx.capabilities.registerModel(tx, ctx.actor.tenantId, input));
}

export function registerTool(
  ctx: RequestContext,
  input: { name: string; inputSchema?: Json; outputSchema?: Json },
): Promise<Capability> {
  return register(ctx, input.name, (tx) => {
    requireJson(input.inputSchema ?? null, 'inputSchema', ctx.limits);
    requireJson(input.outputSchema ?? null, 'outputSchema', ctx.limits);
    return ctx.capabilities.registerTool(tx, ctx.actor.tenantId, input);
  });
}

/** The operator has no tenant, so what it registers is global. */
async function register(
  ctx: RequestContext,
  name: string,
  store: (tx: Transaction) => Promise<Capability>,
): Promise<Capability> {
  authorize(ctx.actor, 'create', 'Capability');
  requireName(name, 'name');
  return ctx.transaction(async (tx) => {
    const capability = await store(tx);
    await recordAudit(ctx, tx, `${capability.kind}.registered`, capability, { name });
    return capability;
  });
}
