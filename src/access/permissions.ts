import type { AbilityBuilder, Ability } from '@casl/ability';
import type { PrismaQueryOf, Subjects } from '@casl/prisma/runtime';
import type { Prisma } from '../db/database.js';

type Models = Prisma.TypeMap['model'];
/** Only the tables that a rule names: TypeScript stops telling the members of a union apart past 25. */
export type SubjectType =
  | 'ApiKey'
  | 'Capability'
  | 'DailyUsage'
  | 'File'
  | 'Run'
  | 'Tenant'
  | 'Wait'
  | 'Workflow'
  | 'Workspace';
export type Row<Type extends SubjectType> = Partial<Models[Type]['payload']['scalars']>;

/** To `see` a thing is to know that it exists and what it is called. To `read` it is to see inside. */
export type Action =
  | 'see'
  | 'read'
  | 'create'
  | 'edit'
  | 'publish'
  | 'start'
  | 'cancel'
  | 'decide'
  | 'revoke'
  | 'try'
  | 'limit'
  | 'delete';

export type WeftAbility = Ability<
  [Action, Subjects<{ [Type in SubjectType]: Row<Type> }>],
  PrismaQueryOf<Prisma.TypeMap>
>;

interface Granted {
  can: AbilityBuilder<WeftAbility>['can'];
  /** Matches the rows that the grant covers. Never empty: Prisma drops an empty condition from an `OR`. */
  scope: { tenantId: string; workspaceId?: string };
  actorId: string;
}

/** What each permission allows, as CASL rules. Roles are lists of these names. */
export const permissionRules = {
  'tenants.manage': ({ can }) => {
    can(['read', 'create', 'limit'], 'Tenant');
    can('see', 'DailyUsage');
  },
  'usage.read': ({ can, scope }) => can(['see', 'read'], 'DailyUsage', scope),
  'settings.manage': ({ can, scope }) => can('edit', 'Tenant', { id: scope.tenantId }),
  'workspaces.create': ({ can }) => can('create', 'Workspace'),
  'keys.manage': ({ can, scope }) => can(['create', 'revoke'], 'ApiKey', scope),
  'capabilities.read': ({ can, scope }) =>
    can('see', 'Capability', { OR: [{ tenantId: scope.tenantId }, { tenantId: null }] }),
  'capabilities.register': ({ can, scope }) => {
    can(['create', 'try'], 'Capability');
    can('create', 'File');
    // The operator's own are the global ones.
    can(['edit', 'delete'], 'Capability', { tenantId: scope.tenantId || null });
  },
  'workflows.read': ({ can, scope }) => can(['see', 'read'], 'Workflow', scope),
  'workflows.edit': ({ can, scope }) => can(['see', 'create', 'edit'], 'Workflow', scope),
  'workflows.publish': ({ can, scope }) => can(['see', 'publish'], 'Workflow', scope),
  'runs.start': ({ can, scope, actorId }) => {
    can(['see', 'start'], 'Workflow', scope);
    can('create', 'File');
    can(['read', 'cancel'], 'Run', { ...scope, startedBy: actorId });
  },
  'runs.read': ({ can, scope }) => {
    can('see', 'Workflow', scope);
    can('read', 'Run', scope);
  },
  'runs.cancel': ({ can, scope }) => can('cancel', 'Run', scope),
  'approvals.decide': ({ can, scope }) => {
    can('decide', 'Wait', { kind: 'approval', run: { is: scope } });
    can('create', 'File');
  },
} satisfies Record<string, (granted: Granted) => unknown>;

export type Permission = keyof typeof permissionRules;

/** These reach every workspace, so a grant for one workspace leaves them out. */
export const tenantWidePermissions: readonly Permission[] = [
  'settings.manage',
  'workspaces.create',
  'capabilities.register',
];
