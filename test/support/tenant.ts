import { randomUUID } from 'node:crypto';
import { createClient } from './client.js';
import { runHandle } from './run-handle.js';
import { workflowHandle } from './workflow-handle.js';

/**
 * Makes a tenant with one workspace on the Weft at `target.url`, in this process or another, and acts as its admin.
 * Everything goes through GraphQL.
 */
export async function createTenant(target: { url: string; operatorKey: string }) {
  const clients = [];
  const operator = createClient(target, target.operatorKey);
  const input = { slug: `t-${randomUUID()}`, name: 'Test tenant' };
  const { tenant, adminKey } = await operator.mutate('tenantCreate', input, 'tenant { id } adminKey');
  const admin = createClient(target, adminKey);

  async function createWorkspace(name: string = randomUUID()) {
    return (await admin.mutate('workspaceCreate', { name }, 'workspace { id }')).workspace.id;
  }
  const workspaceId = await createWorkspace('Main');

  /** Acts with this key, or with none. */
  function withKey(key?: string) {
    const client = createClient(target, key);
    clients.push(client);

    async function create(ir, where = {}) {
      const { workflow } = await client.mutate('workflowCreate', { workspaceId, ir, ...where }, 'workflow { id }');
      return workflowHandle(client, workflow.id);
    }

    return {
      ...client,
      /** A workflow that is only a draft. */
      create,
      /** A workflow with this IR live. */
      async publish(ir, where = {}) {
        const workflow = await create(ir, where);
        await workflow.publish();
        return workflow;
      },
      /** The same workflow or run, through this key. */
      workflow: ({ id }) => workflowHandle(client, id),
      run: ({ id }) => runHandle(client, id),
      registerModel: async (model) => (await client.mutate('modelRegister', model, 'model { id name }')).model,
      registerTool: async (tool) => (await client.mutate('toolRegister', tool, 'tool { id name }')).tool,
    };
  }

  return {
    ...withKey(adminKey),
    tenantId: tenant.id,
    slug: input.slug,
    workspaceId,
    createWorkspace,
    withKey,
    operator: withKey(target.operatorKey),
    /** Acts with a new key of this role, which holds in the whole tenant unless given a `workspaceId`. */
    async as(role: string, scope = {}) {
      const created = await admin.mutate('apiKeyCreate', { name: role, role, ...scope }, 'apiKey { id } secret');
      return { ...withKey(created.secret), keyId: created.apiKey.id };
    },
    /** Acts with the session of a new member of this role, who joins by invitation. */
    async member(role: string, { email = `${randomUUID()}@example.com`, name = role, ...scope } = {}) {
      const { token } = await admin.mutate('invitationCreate', { email, role, ...scope }, 'token');
      const password = randomUUID();
      const client = withKey((await withKey().mutate('invitationAccept', { token, name, password }, 'token')).token);
      const { viewer } = await client.query('{ viewer { member { id } } }');
      return { ...client, memberId: viewer.member.id, email, password };
    },
    /** Closes the sockets of every key. */
    close: () => Promise.all(clients.map((client) => client.close())),
  };
}
