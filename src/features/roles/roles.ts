import { authorize } from '../../access/ability.js';
import { requireCredential, requireHolding, tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { permissionDefinitions } from '../../access/permissions.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import { builtInRoles, grantOf, roleNames, tenantPermissions } from '../../access/roles.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Transaction } from '../../db/database.js';
import { matching, notFound, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { changeAccess } from './granting.js';

export interface Role {
  /** Null for a built-in role. */
  id: string | null;
  name: string;
  description: string;
  permissions: readonly string[];
}

interface RoleChanges {
  description?: string | null;
  permissions?: readonly string[] | null;
}

export function listPermissions({ actor }: RequestContext) {
  requireCredential(actor);
  return tenantPermissions.map((name) => {
    const { description, tenantWide = false } = permissionDefinitions[name];
    return { name, description, tenantWide };
  });
}

export async function listRoles(ctx: RequestContext): Promise<Role[]> {
  authorize(ctx.actor, 'read', 'Role');
  const builtIn = Object.entries(builtInRoles).map(([name, { description }]) => {
    return { id: null, name, description, permissions: grantOf(name, null).permissions };
  });
  return [...builtIn, ...(await ctx.transaction((tx) => tx.role.findMany({ orderBy: { name: 'asc' } })))];
}

export async function createRole(
  ctx: RequestContext,
  { name, ...input }: RoleChanges & { name: string },
): Promise<Role> {
  authorize(ctx.actor, 'create', 'Role');
  if (!/^[a-z][a-z0-9_-]{0,62}$/.test(name)) {
    const rule = 'up to 63 lower-case letters, digits, hyphens and underscores, starting with a letter';
    throw new UserError('INPUT_INVALID', `\`name\` must be ${rule}.`, 'name');
  }
  const definition = { name, description: '', permissions: [], ...checkChanges(ctx, name, input) };
  const data = { ...definition, id: newId('rol'), tenantId: tenantIdOf(ctx.actor) };

  return changeAccess(ctx, async (tx) => {
    const [role] = roleNames.includes(name) ? [] : await tx.role.createManyAndReturn({ data, skipDuplicates: true });
    if (!role) throw new UserError('ALREADY_EXISTS', `There is already a role "${name}".`, 'name');
    if ((await tx.role.count()) > ctx.limits.customRoles) {
      throw new UserError('LIMIT_EXCEEDED', `The tenant is at its limit of ${ctx.limits.customRoles} custom roles.`);
    }
    await recordAudit(ctx, tx, 'role.created', role, definition);
    return role;
  });
}

export function updateRole(ctx: RequestContext, { roleId, ...input }: RoleChanges & { roleId: string }): Promise<Role> {
  authorize(ctx.actor, 'edit', 'Role');
  return changeAccess(ctx, async (tx) => {
    const { id, name } = await requireOwnRole(ctx, tx, roleId);
    const data = checkChanges(ctx, name, input);
    const role = await tx.role.update({ where: { id }, data });
    await recordAudit(ctx, tx, 'role.updated', role, { name, ...data });
    recheckSubscriptions(tx, role.tenantId);
    return role;
  });
}

/** Grants name their role, so one left behind would come back to life with the next role of that name. */
export function deleteRole(ctx: RequestContext, { roleId }: { roleId: string }): Promise<Role> {
  authorize(ctx.actor, 'delete', 'Role');
  return changeAccess(ctx, async (tx) => {
    const role = await requireOwnRole(ctx, tx, roleId);
    const unexpired = { expiresAt: { gt: ctx.clock.now() } };
    const where = { role: role.name };
    const uses = Object.entries({
      members: await tx.member.count({ where: { grants: { some: where } } }),
      keys: await tx.apiKey.count({ where: { ...where, revokedAt: null, OR: [{ expiresAt: null }, unexpired] } }),
      invitations: await tx.invitation.count({ where: { ...where, ...unexpired } }),
      'group mappings': await tx.groupMapping.count({ where }),
    }).filter(([, count]) => count > 0);
    if (uses.length > 0) {
      const holders = uses.map(([kind, count]) => `${kind} (${count})`).join(', ');
      throw new UserError('IN_USE', `The role "${role.name}" is still held by ${holders}.`, 'roleId');
    }
    await tx.invitation.deleteMany({ where });
    await tx.role.delete({ where: { id: role.id } });
    await recordAudit(ctx, tx, 'role.deleted', role, { name: role.name });
    return role;
  });
}

/** A role may be granted anywhere, so whoever changes it must hold all of it in the whole tenant. */
async function requireOwnRole(ctx: RequestContext, tx: Transaction, id: string) {
  const role = (await tx.role.findFirst({ where: { id: matching(id) } })) ?? notFound('role', 'roleId');
  requireHolding(ctx.actor, grantOf(role.name, null, role.permissions), 'change a role that holds');
  return role;
}

function checkChanges({ actor }: RequestContext, name: string, { description, permissions }: RoleChanges) {
  const unknown = permissions?.findIndex((given) => !tenantPermissions.some((known) => known === given)) ?? -1;
  if (unknown >= 0) {
    const path = `permissions.${unknown}`;
    throw new UserError('INPUT_INVALID', `\`${path}\` must be one of ${tenantPermissions.join(', ')}.`, path);
  }
  const grant = permissions && grantOf(name, null, permissions);
  if (grant) requireHolding(actor, grant);
  return {
    ...(typeof description === 'string' && { description: description && requireName(description, 'description') }),
    ...(grant && { permissions: [...grant.permissions] }),
  };
}
