import type { AbilityBuilder, Ability } from '@casl/ability';
import type { PrismaQueryOf, Subjects } from '@casl/prisma/runtime';
import type { Prisma } from '../db/database.js';

type Models = Prisma.TypeMap['model'];
/** Only the tables that a rule names: TypeScript stops telling the members of a union apart past 25. */
export type SubjectType =
  | 'ApiKey'
  | 'Approval'
  | 'AuditEntry'
  | 'Capability'
  | 'Conversation'
  | 'DailyUsage'
  | 'File'
  | 'Member'
  | 'MemberGrant'
  | 'Role'
  | 'Run'
  | 'Schedule'
  | 'Tenant'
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
  | 'schedule'
  | 'cancel'
  | 'decide'
  | 'revoke'
  | 'try'
  | 'limit'
  | 'rename'
  | 'suspend'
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

interface Definition {
  /** One line, for the `permissions` query and the table in docs/administration.md. */
  description: string;
  /** It reaches every workspace, so a grant for one workspace leaves it out. */
  tenantWide?: true;
  /** What it allows, as CASL rules. */
  allow(granted: Granted): unknown;
}

const definitions = {
  'tenants.manage': {
    description: 'Create, list and manage tenants, and set their quotas.',
    allow: ({ can, actorId }) => {
      can(['see', 'read', 'create', 'rename', 'suspend', 'delete', 'limit'], 'Tenant');
      can('read', 'AuditEntry', { actorId });
      can('see', 'DailyUsage');
    },
  },
  'usage.read': {
    description: 'Read the usage of models.',
    allow: ({ can, scope }) => can(['see', 'read'], 'DailyUsage', scope),
  },
  'settings.manage': {
    description: "Change the tenant's settings.",
    tenantWide: true,
    allow: ({ can, scope }) => can(['see', 'edit'], 'Tenant', { id: scope.tenantId }),
  },
  'workspaces.create': {
    description: 'Create workspaces.',
    tenantWide: true,
    allow: ({ can }) => can('create', 'Workspace'),
  },
  'workspaces.manage': {
    description: 'Rename workspaces, and delete them with all that they hold.',
    tenantWide: true,
    allow: ({ can }) => can(['rename', 'delete'], 'Workspace'),
  },
  'audit.read': {
    description: 'Read the audit log.',
    allow: ({ can, scope }) => can('read', 'AuditEntry', scope),
  },
  'keys.manage': {
    description: 'List, create and revoke keys.',
    allow: ({ can, scope }) => {
      can(['read', 'create', 'revoke'], 'ApiKey', scope);
      can('read', 'Role');
    },
  },
  'members.read': {
    description: "List the tenant's members and roles.",
    allow: ({ can }) => can('read', ['Member', 'Role']),
  },
  'members.manage': {
    description: 'Invite and remove members, reset their passwords and end their sessions.',
    tenantWide: true,
    allow: ({ can }) => {
      can(['read', 'create', 'edit', 'delete'], 'Member');
      can('read', 'Role');
    },
  },
  'roles.grant': {
    description: 'Give roles to members, and take them away.',
    allow: ({ can, scope }) => {
      can(['create', 'revoke'], 'MemberGrant', scope);
      can('read', ['Member', 'Role']);
    },
  },
  'roles.manage': {
    description: 'Create, change and delete custom roles.',
    tenantWide: true,
    allow: ({ can }) => can(['read', 'create', 'edit', 'delete'], 'Role'),
  },
  'capabilities.read': {
    description: 'List models, tools and other capabilities, without their secrets.',
    allow: ({ can, scope }) => can('see', 'Capability', { OR: [{ tenantId: scope.tenantId }, { tenantId: null }] }),
  },
  'capabilities.register': {
    description: 'Register, change, try and delete capabilities.',
    tenantWide: true,
    allow: ({ can, scope }) => {
      can(['create', 'try'], 'Capability');
      can('create', 'File');
      // The operator's own are the global ones.
      can(['edit', 'delete'], 'Capability', { tenantId: scope.tenantId || null });
    },
  },
  'workflows.read': {
    description: 'Read drafts, versions and schedules, and check an IR.',
    allow: ({ can, scope }) => {
      can(['see', 'read'], 'Workflow', scope);
      can('read', 'Schedule', scope);
    },
  },
  'workflows.edit': {
    description: 'Create and save drafts. Run drafts, mocks and older versions.',
    allow: ({ can, scope }) => can(['see', 'create', 'edit'], 'Workflow', scope),
  },
  'workflows.publish': {
    description: 'Publish drafts, roll back, and manage canaries.',
    allow: ({ can, scope }) => can(['see', 'publish'], 'Workflow', scope),
  },
  'schedules.manage': {
    description: 'Create, change, pause and delete schedules.',
    allow: ({ can, scope }) => {
      can(['see', 'schedule'], 'Workflow', scope);
      can(['read', 'edit'], 'Schedule', scope);
      can('create', 'File');
    },
  },
  'workflows.delete': {
    description: 'Delete workflows, with their versions and runs.',
    allow: ({ can, scope }) => can(['see', 'delete'], 'Workflow', scope),
  },
  'runs.start': {
    description: "Start live versions. Read and cancel one's own runs, and hold one's own conversations.",
    allow: ({ can, scope, actorId }) => {
      can(['see', 'start'], 'Workflow', scope);
      can('create', 'File');
      can(['read', 'cancel'], 'Run', { ...scope, startedBy: actorId });
      can(['read', 'edit', 'delete'], 'Conversation', { ...scope, ownerId: actorId });
    },
  },
  'runs.read': {
    description: 'Read every run, trace and conversation.',
    allow: ({ can, scope }) => {
      can('see', 'Workflow', scope);
      can('read', 'Run', scope);
      can('read', 'Conversation', scope);
    },
  },
  'runs.cancel': {
    description: 'Cancel any run that one can read.',
    allow: ({ can, scope }) => can('cancel', 'Run', scope),
  },
  'conversations.delete': {
    description: "Read and delete anyone's conversations.",
    allow: ({ can, scope }) => {
      can('see', 'Workflow', scope);
      can(['read', 'delete'], 'Conversation', scope);
    },
  },
  'approvals.manage': {
    description: 'See every approval, and reassign any.',
    allow: ({ can, scope }) => can(['read', 'edit'], 'Approval', scope),
  },
  'approvals.decide': {
    description: 'See, decide and hand over the approvals meant for one.',
    allow: ({ can, scope }) => {
      can('decide', 'Approval', scope);
      can('create', 'File');
    },
  },
} satisfies Record<string, Definition>;

/** Roles are lists of these names. */
export type Permission = keyof typeof definitions;

export const permissionDefinitions: Record<Permission, Definition> = definitions;
