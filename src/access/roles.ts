import { own } from '../base/json.js';
import type { Grant } from './actor.js';
import { type Permission, tenantWidePermissions } from './permissions.js';

const viewer: Permission[] = ['workflows.read', 'runs.read'];
const runner: Permission[] = ['runs.start'];
const approver: Permission[] = ['approvals.decide'];
const configurator: Permission[] = [
  ...viewer,
  ...runner,
  ...approver,
  'capabilities.read',
  'workflows.edit',
  'workflows.publish',
  'runs.cancel',
];
const developer: Permission[] = [...configurator, 'capabilities.register'];
const admin: Permission[] = [...developer, 'settings.manage', 'workspaces.create', 'keys.manage', 'usage.read'];

const builtInRoles = { admin, developer, configurator, viewer, runner, approver };

export const roleNames = Object.keys(builtInRoles);

/** What a role gives in one workspace or, for null, in the whole tenant. Undefined if there is no such role. */
export function grantOf(role: string, workspaceId: string | null): Grant | undefined {
  const permissions = own(builtInRoles, role)?.filter(
    (permission) => workspaceId === null || !tenantWidePermissions.includes(permission),
  );
  return permissions && { permissions, workspaceId };
}
