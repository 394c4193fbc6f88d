import { authorize, may } from '../../../access/ability.js';
import { recordAudit } from '../../../access/audit.js';
import type { Transaction } from '../../../db/database.js';
import { replaceCases } from '../../cases/store.js';
import type { RequestContext } from '../../context.js';
import { selectDiagnostics } from '../../workflows/diagnostics.js';
import { insertWorkflow, writeDraft } from '../../workflows/drafts.js';
import type { Workflow } from '../../workflows/workflows.js';
import { hasCases, hasDraft, isLive } from './compare.js';
import { createChildren } from './create-children.js';
import { type Destination, planImport } from './plan.js';
import type { Contents } from './read-contents.js';
import * as report from './report.js';

export interface Choices {
  replace?: boolean | null;
  keepChildren?: boolean | null;
}

export interface Imported {
  workflow: Workflow;
  report: report.Report;
}

/** Does as much as can be done, to find every obstacle at once. The caller rolls back if there is one. */
export async function applyImport(
  ctx: RequestContext,
  tx: Transaction,
  place: Omit<Destination, 'existing'>,
  contents: Contents,
  { replace, keepChildren }: Choices,
): Promise<Imported> {
  const destination = { ...place, existing: await lockExisting(tx, place.workspaceId, contents) };
  const plan = await planImport(ctx, tx, destination, contents, keepChildren === true);
  const { workflow, action } = await placeDraft(ctx, tx, destination, contents, replace === true);

  const obstacles = [
    ...(action === 'CONFLICT' ? [report.draftTaken(contents)] : []),
    ...report.childrenTaken(contents, plan),
  ];
  const publishes = [...plan.children.values()].some((child) => child.action === 'CREATE');
  if (publishes && !may(ctx.actor, 'publish', 'Workflow', workflow)) obstacles.unshift(report.mayNotPublish());
  else obstacles.push(...report.childrenRejected(contents, await createChildren(ctx, tx, destination, workflow, plan)));

  const current = await tx.workflow.findUniqueOrThrow({ where: { id: workflow.id } });
  const diagnostics = await selectDiagnostics(ctx, tx, { ...workflow, ir: contents.workflow });
  return {
    workflow: current,
    report: {
      format: contents.format,
      changes: report.listChanges(contents, action, plan),
      missing: report.listMissing(plan),
      obstacles,
      diagnostics: [...diagnostics, ...contents.remarks],
      alreadyLive: await isLive(ctx, tx, current, contents.workflow),
    },
  };
}

/** Imports into one workspace take turns. The rows' locks, taken in a delete's order, hold off saves and publishes. */
async function lockExisting(tx: Transaction, workspaceId: string, { key, children }: Contents) {
  const keys = [key, ...children.map((child) => child.key)];
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`import ${workspaceId}`}, 0))`;
  await tx.$executeRaw`SELECT FROM workflows WHERE workspace_id = ${workspaceId} AND key = ANY(${keys}::text[])
    ORDER BY id FOR NO KEY UPDATE`;
  const workflows = await tx.workflow.findMany({ where: { workspaceId, key: { in: keys } }, omit: { draftIr: true } });
  const deleted = workflows.find(({ deletedAt }) => deletedAt);
  if (deleted) throw report.beingDeleted(deleted);
  return new Map(workflows.map((workflow) => [workflow.key, workflow]));
}

async function placeDraft(
  ctx: RequestContext,
  tx: Transaction,
  destination: Destination,
  { key, format, workflow: ir, cases }: Contents,
  replace: boolean,
): Promise<{ workflow: Workflow; action: report.Action }> {
  const found = destination.existing.get(key);
  const sameDraft = found !== undefined && (await hasDraft(tx, found, ir));
  const sameCases = cases === undefined || (found !== undefined && (await hasCases(tx, found, cases)));
  if (found && sameDraft && sameCases) return { workflow: found, action: 'UNCHANGED' };
  if (found && !replace) return { workflow: found, action: 'CONFLICT' };
  if (found) authorize(ctx.actor, 'edit', 'Workflow', found);

  let workflow = found ?? (await insertWorkflow(ctx, tx, destination, ir));
  if (found && !sameDraft) workflow = await writeDraft(tx, found, ir, found.draftRevision);
  if (cases && !sameCases) await replaceCases(ctx, tx, workflow, cases, 'cases');
  const details = { key, format, replaced: found !== undefined, revision: workflow.draftRevision };
  await recordAudit(ctx, tx, 'workflow.imported', workflow, details);
  return { workflow, action: found ? 'REPLACE' : 'CREATE' };
}
