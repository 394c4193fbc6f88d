import { type Row, aWorkspace, admins, members, mutation, unique } from './rows.js';

export const tenancy: Record<string, Row> = {
  viewer: {
    allowed: [...members, 'operator'],
    request: () => ['{ viewer { permissions tenant { id } } }'],
  },
  tenants: {
    allowed: ['operator'],
    request: () => ['{ tenants { nodes { id } } }'],
  },
  workspace: {
    allowed: members,
    target: aWorkspace,
    request: (id) => [`{ workspace(id: "${id}") { name } }`],
  },
  workspaces: {
    allowed: members,
    request: () => ['{ workspaces { nodes { id } } }'],
  },
  tenantCreate: {
    allowed: ['operator'],
    request: () => mutation('tenantCreate', { slug: unique(), name: 'New' }),
    audit: 'tenant.created',
  },
  tenantSettingsUpdate: {
    allowed: admins,
    tenantWide: true,
    request: () => mutation('tenantSettingsUpdate', { codeNodesEnabled: true }),
    audit: 'tenant.settingsUpdated',
  },
  tenantQuotaSet: {
    allowed: ['operator'],
    target: (weft) => weft.tenantId,
    request: (tenantId) => mutation('tenantQuotaSet', { tenantId, concurrentRuns: 5 }),
    audit: 'tenant.quotaSet',
  },
  usage: {
    allowed: [...admins, 'operator'],
    request: () => ['{ usage { nodes { calls } } }'],
  },
  workspaceCreate: {
    allowed: admins,
    tenantWide: true,
    request: () => mutation('workspaceCreate', { name: unique() }),
    audit: 'workspace.created',
  },
  apiKeyCreate: {
    allowed: admins,
    target: aWorkspace,
    request: (workspaceId) => mutation('apiKeyCreate', { name: 'New', role: 'viewer', workspaceId }),
    audit: 'apiKey.created',
  },
  apiKeyRotate: {
    allowed: admins,
    target: async (weft) => (await weft.as('viewer', { workspaceId: weft.workspaceId })).keyId,
    request: (apiKeyId) => mutation('apiKeyRotate', { apiKeyId }),
    audit: 'apiKey.rotated',
  },
  apiKeyRevoke: {
    allowed: admins,
    target: async (weft) => (await weft.as('viewer', { workspaceId: weft.workspaceId })).keyId,
    request: (apiKeyId) => mutation('apiKeyRevoke', { apiKeyId }),
    audit: 'apiKey.revoked',
  },
};
