import { type Row, aWorkflow, admins, configurators, mutation, unique } from './rows.js';

const slugs = new Map<string, string>();

async function aSpareTenant({ operator }) {
  const slug = unique();
  const { tenant } = await operator.mutate('tenantCreate', { slug, name: 'Spare' }, 'tenant { id }');
  slugs.set(tenant.id, slug);
  return tenant.id;
}

export const tenants: Record<string, Row> = {
  tenant: {
    allowed: [...admins, 'operator'],
    tenantWide: true,
    target: (weft) => weft.tenantId,
    request: (id) => [`{ tenant(id: "${id}") { status } }`],
  },
  auditLog: {
    allowed: [...admins, 'operator'],
    request: () => ['{ auditLog { nodes { action } } }'],
  },
  tenantRename: {
    allowed: ['operator'],
    target: (weft) => weft.tenantId,
    request: (tenantId) => mutation('tenantRename', { tenantId, name: 'Renamed' }),
    audit: 'tenant.renamed',
  },
  tenantSuspend: {
    allowed: ['operator'],
    target: (weft) => weft.tenantId,
    request: (tenantId) => mutation('tenantSuspend', { tenantId }),
    audit: 'tenant.suspended',
  },
  tenantResume: {
    allowed: ['operator'],
    async target({ operator, tenantId }) {
      await operator.mutate('tenantSuspend', { tenantId });
      return tenantId;
    },
    request: (tenantId) => mutation('tenantResume', { tenantId }),
    audit: 'tenant.resumed',
  },
  tenantDelete: {
    allowed: ['operator'],
    target: aSpareTenant,
    request: (tenantId) => mutation('tenantDelete', { tenantId, slug: slugs.get(tenantId) ?? 'unknown' }),
    audit: 'tenant.deleted',
  },
  workspaceRename: {
    allowed: admins,
    tenantWide: true,
    target: (weft) => weft.workspaceId,
    request: (workspaceId) => mutation('workspaceRename', { workspaceId, name: unique() }),
    audit: 'workspace.renamed',
  },
  workspaceDelete: {
    allowed: admins,
    tenantWide: true,
    target: (weft) => weft.createWorkspace(),
    request: (workspaceId) => mutation('workspaceDelete', { workspaceId }),
    audit: 'workspace.deleted',
  },
  workflowDelete: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('workflowDelete', { workflowId }),
    audit: 'workflow.deleted',
  },
};
