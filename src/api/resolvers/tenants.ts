import { listAuditEntries, readDetails } from '../../features/audit/audit-log.js';
import { loadTargetName } from '../../features/audit/targets.js';
import { loadPrincipal } from '../../features/principals.js';
import { deleteTenant } from '../../features/deletion/delete-tenant.js';
import { updateTenantSettings } from '../../features/tenants/settings.js';
import { resumeTenant, suspendTenant } from '../../features/tenants/suspension.js';
import { createTenant, findTenant, listTenants, renameTenant, statusOf } from '../../features/tenants/tenants.js';
import { deleteWorkflow } from '../../features/deletion/delete-workflow.js';
import { deleteWorkspace } from '../../features/deletion/delete-workspace.js';
import {
  createWorkspace,
  findWorkspace,
  listWorkspaces,
  renameWorkspace,
} from '../../features/workspaces/workspaces.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const tenants: Resolvers = {
  Query: {
    tenant: (_, { id }, ctx) => findTenant(ctx, id),
    tenants: (_, page, ctx) => listTenants(ctx, page),
    workspace: (_, { id }, ctx) => findWorkspace(ctx, id),
    workspaces: (_, page, ctx) => listWorkspaces(ctx, page),
    auditLog: (_, request, ctx) => listAuditEntries(ctx, request),
  },
  Mutation: {
    tenantCreate: (_, { input }, ctx) => payloadOf(createTenant(ctx, input)),
    tenantSettingsUpdate: (_, { input }, ctx) => payload('tenant', updateTenantSettings(ctx, input)),
    tenantRename: (_, { input }, ctx) => payload('tenant', renameTenant(ctx, input)),
    tenantSuspend: (_, { input }, ctx) => payload('tenant', suspendTenant(ctx, input)),
    tenantResume: (_, { input }, ctx) => payload('tenant', resumeTenant(ctx, input)),
    tenantDelete: (_, { input }, ctx) => payloadOf(deleteTenant(ctx, input)),
    workspaceCreate: (_, { input }, ctx) => payload('workspace', createWorkspace(ctx, input)),
    workspaceRename: (_, { input }, ctx) => payload('workspace', renameWorkspace(ctx, input)),
    workspaceDelete: (_, { input }, ctx) => payloadOf(deleteWorkspace(ctx, input)),
    workflowDelete: (_, { input }, ctx) => payloadOf(deleteWorkflow(ctx, input)),
  },
  Tenant: { status: statusOf },
  Workspace: { deleting: ({ deletedAt }) => deletedAt !== null },
  Workflow: { deleting: ({ deletedAt }) => deletedAt !== null },
  AuditEntry: {
    actor: ({ actorId }, _, ctx) => loadPrincipal(ctx, actorId),
    targetName: ({ targetId }, _, ctx) => loadTargetName(ctx, targetId),
    details: readDetails,
  },
};
