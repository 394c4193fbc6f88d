import { own } from '../base/json.js';
import type { Grant } from './actor.js';
import { type Permission, permissionDefinitions } from './permissions.js';

const viewer: Permission[] = ['workflows.read', 'runs.read'];
const runner: Permission[] = ['runs.start'];
const approver: Permission[] = ['approvals.decide'];
const configurator: Permission[] = [
  ...viewer,
  ...runner,
  ...approver,
  'members.read',
  'capabilities.read',
  'workflows.edit',
  'workflows.publish',
  'workflows.delete',
  'schedules.manage',
  'runs.cancel',
];
const developer: Permission[] = [...configurator, 'capabilities.register'];
const admin: Permission[] = [
  ...developer,
  'settings.manage',
  'workspaces.create',
  'workspaces.manage',
  'audit.read',
  'keys.manage',
  'members.manage',
  'roles.grant',
  'roles.manage',
  'conversations.delete',
  'approvals.manage',
  'usage.read',
];

/** All that a role can hold, so an admin may grant any role. The other permissions are the operator's. */
export const tenantPermissions = (Object.keys(permissionDefinitions) as Permission[]).filter((permission) =>
  admin.includes(permission),
);

export const builtInRoles = {
  admin: { description: 'Does everything in the tenant.', permissions: admin },
  developer: { description: 'Registers capabilities, and does what a configurator does.', permissions: developer },
  configurator: { description: 'Edits, publishes and runs workflows.', permissions: configurator },
  viewer: { description: 'Reads workflows, runs and traces.', permissions: viewer },
  runner: {
    description: "Starts live workflows and reads its own runs: for an application's key.",
    permissions: runner,
  },
  approver: { description: 'Decides approvals.', permissions: approver },
};

export const roleNames = Object.keys(builtInRoles);

/**
 * What a role gives in one workspace or, for null, in the whole tenant. `custom` is what the tenant has stored under
 * the role's name. A role that is neither built in nor stored gives nothing.
 */
export function grantOf(role: string, workspaceId: string | null, custom?: readonly string[] | null): Grant {
  const listed = custom ?? own(builtInRoles, role)?.permissions ?? [];
  const permissions = tenantPermissions.filter(
    (permission) =>
      listed.includes(permission) && (workspaceId === null || !permissionDefinitions[permission].tenantWide),
  );
  return { role, permissions, workspaceId };
}
