import semver from 'semver';
import { recordAudit } from '../../../access/audit.js';
import { UserError } from '../../../base/errors.js';
import { newId } from '../../../base/ids.js';
import { required } from '../../../base/required.js';
import { agentKind } from '../../../capabilities/agents/agent-kind.js';
import type { Transaction } from '../../../db/database.js';
import { referencesOf } from '../../../ir/check.js';
import type { Diagnostic } from '../../../ir/diagnostic.js';
import { addCapability } from '../../capabilities/capabilities.js';
import { replaceCases } from '../../cases/store.js';
import type { RequestContext } from '../../context.js';
import { DraftInvalid, freezeDraft } from '../../workflows/diagnostics.js';
import { insertWorkflow } from '../../workflows/drafts.js';
import type { Workflow } from '../../workflows/workflows.js';
import type { BundledChild, BundledVersion } from '../format.js';
import type { Destination, Plan, PlannedChild } from './plan.js';

/** A version that could not be published. */
export interface Rejected {
  key: string;
  version: string;
  errors: Diagnostic[];
}

/** Creates the new children and the agents, and publishes every version. `root` may be among the children. */
export async function createChildren(
  ctx: RequestContext,
  tx: Transaction,
  destination: Destination,
  root: Workflow,
  plan: Plan,
): Promise<Rejected[]> {
  const workflows = new Map([...destination.existing, [root.key, root]]);
  const created = [...plan.children.values()].filter(({ action }) => action === 'CREATE');
  for (const child of created.filter(({ key }) => key !== root.key)) {
    const workflow = await insertWorkflow(ctx, tx, destination, liveOf(child).ir);
    if (child.cases) await replaceCases(ctx, tx, workflow, child.cases, 'cases');
    await recordAudit(ctx, tx, 'workflow.imported', workflow, { key: child.key, parent: root.key });
    workflows.set(child.key, workflow);
  }

  // An agent needs its workflow only to exist, so agents may call each other in a circle.
  for (const { name, registration, workflow } of plan.agents) {
    const input = { ...registration, name, workflowId: required(workflows.get(workflow)).id };
    await addCapability(ctx, tx, agentKind, input).catch((error: unknown) => {
      throw error instanceof UserError ? new UserError(error.code, `The agent "${name}": ${error.message}`) : error;
    });
  }

  const rejected: Rejected[] = [];
  const outcomes = new Map<BundledVersion, boolean>();

  /** After the versions that it runs. If one of those is rejected, its own errors would only echo that. */
  async function publish(child: PlannedChild, version: BundledVersion): Promise<boolean> {
    if (child.action !== 'CREATE' || outcomes.has(version)) return outcomes.get(version) ?? true;
    // Versions that run each other come back here, and the check then refuses the one that goes first.
    outcomes.set(version, true);
    const standsFor = new Map<string, string>();
    let ready = true;
    for (const reference of referencesOf(version.ir, ctx.language)) {
      const callee = reference.kind === 'workflow' ? plan.children.get(reference.name) : undefined;
      if (!callee || callee.action === 'KEEP') continue;
      const linked = version.links?.find(({ key }) => key === callee.key)?.version ?? liveOf(callee).version;
      standsFor.set(callee.key, linked);
      const needed = callee.versions.find((one) => one.version === (reference.version ?? linked));
      if (callee.action === 'CONFLICT' || (needed && !(await publish(callee, needed)))) ready = false;
    }

    const errors = ready ? await freeze(ctx, tx, required(workflows.get(child.key)), child, version, standsFor) : [];
    if (errors.length > 0) rejected.push({ key: child.key, version: version.version, errors });
    outcomes.set(version, ready && errors.length === 0);
    return ready && errors.length === 0;
  }

  for (const child of created) for (const version of child.versions) await publish(child, version);
  return rejected;
}

/** Gives the errors that keep the version from being published. */
async function freeze(
  ctx: RequestContext,
  tx: Transaction,
  workflow: Workflow,
  child: BundledChild,
  { version: number, ir }: BundledVersion,
  standsFor: Map<string, string>,
): Promise<Diagnostic[]> {
  try {
    const { programId } = await freezeDraft(ctx, tx, workflow, { ir, standsFor });
    const { id: workflowId, tenantId } = workflow;
    const signed = { publishedBy: ctx.actor.id, publishedAt: ctx.clock.now() };
    const { id } = await tx.version.create({
      data: { id: newId('ver'), tenantId, workflowId, number, programId, ...signed },
    });
    // Only a workflow that has a live version can be a child, so the first stands in until the right one is there.
    const unlessLive = number === liveOf(child).version ? {} : { liveVersionId: null };
    await tx.workflow.updateMany({ where: { id: workflowId, ...unlessLive }, data: { liveVersionId: id } });
    await recordAudit(ctx, tx, 'workflow.published', workflow, { version: number });
    return [];
  } catch (error) {
    if (!(error instanceof DraftInvalid)) throw error;
    return error.diagnostics.filter(({ severity }) => severity === 'ERROR');
  }
}

function liveOf({ live, versions }: BundledChild): BundledVersion {
  const highest = versions.reduce((a, b) => (semver.gt(b.version, a.version) ? b : a));
  return versions.find(({ version }) => version === live) ?? highest;
}
