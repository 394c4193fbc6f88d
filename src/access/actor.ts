import type { Permission } from './permissions.js';

/** Whoever makes a request. It may do what any of its grants allows, and nothing else. */
export interface Actor {
  /** What runs, decisions and the audit log know it by: the id of a key or of a member. */
  id: string;
  /** The id of the key or of the session. */
  credentialId: string;
  /** A member's. */
  email?: string;
  /** When the credential stops working. */
  expiresAt?: Date;
  /** How often a key had been rotated when it was read. */
  rotations?: number;
  /** Null for the operator, who stands outside every tenant. */
  tenantId: string | null;
  grants: readonly Grant[];
}

export interface Grant {
  role: string;
  permissions: readonly Permission[];
  /** Null where the grant holds in the whole tenant. */
  workspaceId: string | null;
}

export const operator: Actor = {
  id: 'operator',
  credentialId: 'operator',
  tenantId: null,
  grants: [
    {
      role: 'operator',
      permissions: ['tenants.manage', 'capabilities.read', 'capabilities.register'],
      workspaceId: null,
    },
  ],
};

/** A caller without a valid credential. It can read the schema and sign in, and every other operation refuses it. */
export const anonymous: Actor = { id: 'anonymous', credentialId: 'anonymous', tenantId: null, grants: [] };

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
    throw new AccessError(
      'UNAUTHENTICATED',
      'This needs a valid key or session token, sent as "Authorization: Bearer KEY".',
    );
  }
}

export function tenantIdOf(actor: Actor): string {
  requireCredential(actor);
  if (actor.tenantId === null) throw new AccessError('FORBIDDEN', 'This needs the key of a tenant.');
  return actor.tenantId;
}

export function permissionsOf(grants: readonly Grant[]): Permission[] {
  return [...new Set(grants.flatMap((grant) => grant.permissions))].toSorted();
}

/** The grants that hold in a workspace or, for null, in the whole tenant. */
export function grantsIn({ grants }: Pick<Actor, 'grants'>, workspaceId: string | null): Grant[] {
  return grants.filter((grant) => grant.workspaceId === null || grant.workspaceId === workspaceId);
}

/** What a grant gives that the actor does not hold as widely. */
export function lacking(actor: Pick<Actor, 'grants'>, { permissions, workspaceId }: Grant): Permission[] {
  const held = permissionsOf(grantsIn(actor, workspaceId));
  return permissions.filter((permission) => !held.includes(permission));
}

/** Nobody grants what they do not hold, or more widely than they hold it. Nor do they take it from another. */
export function requireHolding(actor: Actor, grant: Grant, deed = 'grant'): void {
  const missing = lacking(actor, grant);
  if (missing.length > 0) {
    const scope = grant.workspaceId === null ? 'the whole tenant' : 'that workspace';
    throw new AccessError('FORBIDDEN', `You cannot ${deed} what you do not hold in ${scope}: ${missing.join(', ')}.`);
  }
}
