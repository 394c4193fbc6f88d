import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { may } from '../../../access/ability.js';
import type { JsonObject } from '../../../base/json.js';
import type { Transaction } from '../../../db/database.js';
import { type Reference, referencesOf } from '../../../ir/check.js';
import type { RequestContext } from '../../context.js';
import { findChildren } from '../../workflows/children.js';
import type { Workflow } from '../../workflows/workflows.js';
import type { BundledCapability, BundledChild } from '../format.js';
import { findDifference } from './compare.js';
import type { Contents } from './read-contents.js';

/** Where an import goes. */
export interface Destination {
  tenantId: string;
  workspaceId: string;
  /** Its workflows that have one of the text's keys, by key. They are locked. */
  existing: Map<string, Workflow>;
}

export interface PlannedChild extends BundledChild {
  action: 'CREATE' | 'UNCHANGED' | 'KEEP' | 'CONFLICT';
  /** How the workspace's own differs, as a clause. */
  difference?: string;
}

/** What the workflow needs around it. Whatever else a bundle holds is passed over. */
export interface Plan {
  children: Map<string, PlannedChild>;
  agents: (BundledCapability & { workflow: string })[];
  missing: (BundledCapability & Reference)[];
}

export async function planImport(
  ctx: RequestContext,
  tx: Transaction,
  { workspaceId, existing }: Destination,
  contents: Contents,
  keepChildren: boolean,
): Promise<Plan> {
  const plan: Plan = { children: new Map(), agents: [], missing: [] };
  const bundled = new Map(contents.children.map((child) => [child.key, child]));
  const described = new Map(contents.capabilities.map((one) => [`${one.kind} ${one.name}`, one]));
  const seen = new Set<string>();
  const mayRegisterAgents =
    may(ctx.actor, 'create', 'Capability') && may(ctx.actor, 'start', 'Workflow', { workspaceId });

  async function visitIr(ir: JsonObject): Promise<void> {
    await yieldToEventLoop();
    await visit(referencesOf(ir, ctx.language));
  }

  async function visit(all: Reference[]): Promise<void> {
    const references = all.filter((one) => !seen.has(JSON.stringify(one)) && seen.add(JSON.stringify(one)));
    if (references.length === 0) return;
    const capabilities = await ctx.capabilities.loadCatalogue(tx, references);
    const workflows = await findChildren(ctx, tx, workspaceId, references);
    for (const reference of references) {
      const { kind, name, version } = reference;
      if (kind !== 'workflow') await visitCapability(reference, capabilities.find(kind, name) !== undefined);
      else if (bundled.has(name)) await visitChild(name);
      else if (!workflows.find(kind, name, version)) plan.missing.push(reference);
    }
  }

  async function visitChild(key: string): Promise<void> {
    const child = bundled.get(key);
    if (!child || plan.children.has(key)) return;
    const workflow = existing.get(key);
    const difference = workflow && (await findDifference(tx, workflow, child));
    const ifDifferent = keepChildren ? 'KEEP' : 'CONFLICT';
    const action = difference ? ifDifferent : workflow ? 'UNCHANGED' : 'CREATE';
    plan.children.set(key, { ...child, action, difference });
    if (action !== 'KEEP') for (const { ir } of child.versions) await visitIr(ir);
  }

  async function visitCapability({ kind, name }: Reference, registered: boolean): Promise<void> {
    const capability = described.get(`${kind} ${name}`) ?? { kind, name };
    const { workflow, mcpServer, registration } = capability;
    const backed = kind === 'agent' && workflow !== undefined && bundled.has(workflow);
    if (backed && (!registered || existing.has(workflow))) await visitChild(workflow);
    if (registered) return;
    if (backed && mayRegisterAgents) plan.agents.push({ ...capability, workflow });
    else plan.missing.push(capability);

    const model = registration?.embeddingModel;
    if (typeof model === 'string') await visit([{ kind: 'model', name: model }]);
    if (mcpServer !== undefined) await visit([{ kind: 'mcpServer', name: mcpServer }]);
  }

  await visitIr(contents.workflow);
  return plan;
}
