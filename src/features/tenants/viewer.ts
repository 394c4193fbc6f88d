import { permissionsOf, requireCredential } from '../../access/actor.js';
import type { Tenant } from '../../db/database.js';
import type { RequestContext } from '../context.js';

export interface Viewer {
  tenant: Tenant | null;
  permissions: string[];
}

export async function readViewer(ctx: RequestContext): Promise<Viewer> {
  requireCredential(ctx.actor);
  const { tenantId: id } = ctx.actor;
  const tenant = id === null ? null : await ctx.transaction((tx) => tx.tenant.findUnique({ where: { id } }));
  return { tenant, permissions: permissionsOf(ctx.actor) };
}
