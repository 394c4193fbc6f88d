import { recordAudit } from '../../access/audit.js';
import { StepError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Json } from '../../base/json.js';
import { withinTime } from '../../base/within-time.js';
import type { Kind } from '../../capabilities/registry/kind.js';
import type { Capability } from '../../db/database.js';
import type { CallOptions, Ports } from '../../nodes/ports.js';
import type { RequestContext } from '../context.js';
import { requireActiveTenant } from '../tenants/suspension.js';
import { requireCapability } from './capabilities.js';

export const TRIAL_TIMEOUT_MS = 30_000;

export interface Trial {
  result: Json;
  error: { code: string; message: string; hint?: string } | null;
  durationMs: number;
}

/** Makes one real call, as a step would. A failure of the call is the trial's answer, not the mutation's. */
export async function tryCapability(
  ctx: RequestContext,
  kind: Kind,
  id: string,
  call: (ports: Ports, name: string, options: CallOptions, row: Capability) => Promise<Json>,
): Promise<Trial> {
  const { tenantId } = ctx.actor;
  const row = await ctx.transaction(async (tx) => {
    const found = await requireCapability(ctx, tx, kind, id, 'try');
    await requireActiveTenant(ctx, tx);
    await recordAudit(ctx, tx, `${kind.name}.tried`, { id: found.id, tenantId }, { name: found.name });
    return found;
  });

  const began = performance.now();
  try {
    // The operator calls as a tenant that owns nothing, and so has only the global capabilities.
    const ports = ctx.capabilities.portsFor(tenantId ?? ctx.actor.id, { pinned: row, actorId: ctx.actor.id });
    const result = await withinTime(TRIAL_TIMEOUT_MS, (signal) =>
      call(ports, row.name, { signal, idempotencyKey: newId('try') }, row),
    );
    return { result, error: null, durationMs: performance.now() - began };
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    const { code, message, options } = error;
    return { result: null, error: { code, message, hint: options.hint }, durationMs: performance.now() - began };
  }
}
