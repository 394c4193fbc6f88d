import { updateTenantSettings } from '../../features/tenants/settings.js';
import { createTenant, listTenants } from '../../features/tenants/tenants.js';
import { createWorkspace, findWorkspace, listWorkspaces } from '../../features/workspaces/workspaces.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const tenancy: Resolvers = {
  Query: {
    tenants: (_, page, ctx) => listTenants(ctx, page),
    workspace: (_, { id }, ctx) => findWorkspace(ctx, id),
    workspaces: (_, page, ctx) => listWorkspaces(ctx, page),
  },
  Mutation: {
    tenantCreate: (_, { input }, ctx) => payloadOf(createTenant(ctx, input)),
    tenantSettingsUpdate: (_, { input }, ctx) => payload('tenant', updateTenantSettings(ctx, input)),
    workspaceCreate: (_, { input }, ctx) => payload('workspace', createWorkspace(ctx, input)),
  },
};
