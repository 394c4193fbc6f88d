import type { Permission } from './permissions.js';

/** Whoever makes a request. It may do what any of its grants allows, and nothing else. */
export interface Actor {
  /** What runs, decisions and the audit log know it by. */
  id: string;
  /** Null for the operator, who stands outside every tenant. */
  tenantId: string | null;
  grants: readonly Grant[];
}

export interface Grant {
  permissions: readonly Permission[];
  /** Null where the grant holds in the whole tenant. */
  workspaceId: string | null;
}

export const operator: Actor = {
  id: 'operator',
  tenantId: null,
  grants: [{ permissions: ['tenants.manage', 'capabilities.read', 'capabilities.register'], workspaceId: null }],
};

/** A caller without a valid credential. It can read the schema, and every operation refuses it. */
export const anonymous: Actor = { id: 'anonymous', tenantId: null, grants: [] };

/** A missing credential or permission. Unlike a `UserError`, no change to the request's input mends it. */
export class AccessError extends Error {
  constructor(
    readonly code: 'UNAUTHENTICATED' | 'FORBIDDEN',
    message: string,
  ) {
    super(message);
  }
}

export function requireCredential(actor: Actor): void {
  if (actor === anonymous) {
    throw new AccessError('UNAUTHENTICATED', 'This needs a valid key, sent as "Authorization: Bearer KEY".');
  }
}

export function tenantIdOf(actor: Actor): string {
  requireCredential(actor);
  if (actor.tenantId === null) throw new AccessError('FORBIDDEN', 'This needs the key of a tenant.');
  return actor.tenantId;
}

export function permissionsOf(actor: Actor): Permission[] {
  return [...new Set(actor.grants.flatMap((grant) => grant.permissions))].toSorted();
}

/** Nobody grants what they do not hold, or more widely than they hold it. */
export function requireHolding(actor: Actor, { permissions, workspaceId }: Grant): void {
  const held = actor.grants
    .filter((grant) => grant.workspaceId === null || grant.workspaceId === workspaceId)
    .flatMap((grant) => grant.permissions);
  const missing = permissions.filter((permission) => !held.includes(permission));
  if (missing.length > 0) {
    const scope = workspaceId === null ? 'the whole tenant' : 'that workspace';
    throw new AccessError('FORBIDDEN', `You cannot grant what you do not hold in ${scope}: ${missing.join(', ')}.`);
  }
}
