import { grantsIn, permissionsOf, requireCredential } from '../../access/actor.js';
import type { Tenant } from '../../db/database.js';
import type { RequestContext } from '../context.js';

export interface Viewer {
  id: string;
  tenant: Tenant | null;
  /** Null unless the caller is a member. */
  memberId: string | null;
  expiresAt?: Date;
  permissions: string[];
  tenantPermissions: string[];
}

export async function readViewer(ctx: RequestContext): Promise<Viewer> {
  requireCredential(ctx.actor);
  const { id, tenantId, email, expiresAt, grants } = ctx.actor;
  return {
    id,
    tenant: tenantId === null ? null : await ctx.transaction((tx) => tx.tenant.findUnique({ where: { id: tenantId } })),
    memberId: email === undefined ? null : id,
    expiresAt,
    permissions: permissionsOf(grants),
    tenantPermissions: permissionsIn(ctx, null),
  };
}

/** What the caller may do in a workspace or, for null, in the whole tenant. */
export function permissionsIn({ actor }: RequestContext, workspaceId: string | null): string[] {
  return permissionsOf(grantsIn(actor, workspaceId));
}
