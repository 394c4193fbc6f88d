import { may } from '../../../access/ability.js';
import { UserError } from '../../../base/errors.js';
import { ensure } from '../../../base/ensure.js';
import { decodeJson } from '../../../base/json.js';
import type { AgentSettings } from '../../../capabilities/agents/agent.js';
import { knowledgeBaseKind } from '../../../capabilities/knowledge/base.js';
import { selectNamed } from '../../../capabilities/registry/finder.js';
import type { StoredSettings } from '../../../capabilities/tools/tool-kind.js';
import type { Capability, Transaction } from '../../../db/database.js';
import { type Reference, referencesOf } from '../../../ir/check.js';
import type { RequestContext } from '../../context.js';
import { type Linked, selectLinked } from '../../workflows/linked.js';
import type { Workflow } from '../../workflows/workflows.js';
import { requireWithinBundleLimit } from '../limit.js';

interface Needed extends Reference {
  stored?: Pick<Capability, 'kind' | 'settings'>;
  workflowId?: string;
  mcpServer?: string;
}

/** Everything that one draft or version can come to run or call. */
export interface Gathered {
  /** By id. */
  versions: Map<string, Linked & { workflow: Workflow; number: string }>;
  /** By workflow: the id of the version that the root or an agent runs without naming it. */
  live: Map<string, string>;
  capabilities: Map<string, Needed>;
}

export async function gather(ctx: RequestContext, tx: Transaction, root: Linked): Promise<Gathered> {
  const versions: Gathered['versions'] = new Map();
  const capabilities: Gathered['capabilities'] = new Map();
  const live = new Map(
    root.links.flatMap((link) => (link.version === null ? [[link.workflowId, link.versionId]] : [])),
  );

  async function addNeeds({ ir, links }: Linked): Promise<void> {
    for (const { key, versionId } of links) await addVersion(key, versionId);
    for (const reference of referencesOf(ir, ctx.language)) {
      if (reference.kind !== 'workflow') await addCapability(reference);
    }
  }

  async function addVersion(key: string, id: string): Promise<void> {
    if (versions.has(id)) return;
    requireWithinBundleLimit(ctx.limits, versions.size + 1);
    const version = await tx.version.findUnique({ where: { id }, include: { workflow: { omit: { draftIr: true } } } });
    if (!version || version.workflow.deletedAt) {
      throw new UserError('NOT_FOUND', `This version runs the workflow "${key}", which has been deleted.`, 'version');
    }
    const linked = await selectLinked(tx, version.programId);
    versions.set(id, { ...linked, workflow: version.workflow, number: version.number });
    await addNeeds(linked);
  }

  async function addCapability({ kind, name }: Reference): Promise<void> {
    if (capabilities.has(`${kind} ${name}`)) return;
    const needed: Needed = { kind, name };
    capabilities.set(`${kind} ${name}`, needed);
    const row =
      (await selectNamed(tx, ctx.actor.tenantId, needed)) ??
      ctx.capabilities.provided.find((provided) => provided.kind === kind && provided.name === name);
    if (!row) return;
    needed.stored = { kind, settings: row.settings };

    if (kind === 'agent') needed.workflowId = await addBacking(decodeJson(row.settings));
    if (kind === 'tool') needed.mcpServer = await addServer(decodeJson(row.settings));
    if (kind !== 'knowledgeBase') return;
    for (const model of knowledgeBaseKind.uses?.(decodeJson(row.settings)) ?? []) await addCapability(model);
  }

  /** An agent's workflow may be in any workspace, and is left out unless the caller may read it there. */
  async function addBacking({ workflowId: id }: AgentSettings): Promise<string | undefined> {
    const workflow = id && (await tx.workflow.findUnique({ where: { id }, omit: { draftIr: true } }));
    if (!workflow || !may(ctx.actor, 'read', 'Workflow', workflow)) return undefined;
    const { key, liveVersionId } = workflow;
    if (liveVersionId === null) return undefined;
    await addVersion(
      key,
      ensure(live, workflow.id, () => liveVersionId),
    );
    return workflow.id;
  }

  async function addServer({ mcp }: StoredSettings): Promise<string | undefined> {
    const server = mcp && (await tx.capability.findUnique({ where: { id: mcp.serverId }, omit: { secrets: true } }));
    if (!server) return undefined;
    const { kind, name, settings } = server;
    capabilities.set(`${kind} ${name}`, { kind, name, stored: { kind, settings } });
    return name;
  }

  await addNeeds(root);
  return { versions, live, capabilities };
}
