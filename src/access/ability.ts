import { AbilityBuilder, subject } from '@casl/ability';
import { type WhereInputOf, accessibleBy, createPrismaAbility } from '@casl/prisma/runtime';
import { ensure } from '../base/ensure.js';
import type { Prisma } from '../db/database.js';
import { AccessError, type Actor, requireCredential } from './actor.js';
import { type Action, type Row, type SubjectType, type WeftAbility, permissionDefinitions } from './permissions.js';

const abilities = new WeakMap<Actor, WeftAbility>();

function abilityOf(actor: Actor): WeftAbility {
  requireCredential(actor);
  return ensure(abilities, actor, () => buildAbility(actor));
}

function buildAbility(actor: Actor): WeftAbility {
  const { can, build } = new AbilityBuilder<WeftAbility>(createPrismaAbility);
  // The operator has no tenant, so its scope matches no row.
  const tenantId = actor.tenantId ?? '';
  for (const { permissions, workspaceId } of actor.grants) {
    if (tenantId) can('see', 'Workspace', workspaceId === null ? { tenantId } : { tenantId, id: workspaceId });
    const scope = workspaceId === null ? { tenantId } : { tenantId, workspaceId };
    for (const permission of permissions) permissionDefinitions[permission].allow({ can, scope, actorId: actor.id });
  }
  return build();
}

/** Whether the actor may do this to a row of its tenant or, without a row, to anything of the type. */
export function may<Type extends SubjectType>(actor: Actor, action: Action, type: Type, row?: Row<Type>): boolean {
  return abilityOf(actor).can(
    action,
    row ? subject<SubjectType, object>(type, { tenantId: actor.tenantId, ...row }) : type,
  );
}

export function authorize<Type extends SubjectType>(actor: Actor, action: Action, type: Type, row?: Row<Type>): void {
  if (!may(actor, action, type, row)) {
    throw new AccessError('FORBIDDEN', `Your role does not have the right "${action} ${type}" here.`);
  }
}

/**
 * The condition that confines a query to the rows on which the actor may do this. An actor who may do it to none is
 * refused before any id is looked at, so the refusal tells nothing about the id.
 */
export function reach<Type extends SubjectType>(
  actor: Actor,
  action: Action,
  type: Type,
): WhereInputOf<Prisma.TypeMap, Type> {
  authorize(actor, action, type);
  return accessibleBy(abilityOf(actor), action).ofType(type);
}
