import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import semver from 'semver';
import { authorize, reach } from '../../access/ability.js';
import type { Json } from '../../base/json.js';
import type { Transaction } from '../../db/database.js';
import type { ChildLink } from '../../engine/programs.js';
import { referencesOf } from '../../ir/check.js';
import type { Change } from '../../ir/diff/change.js';
import { type Staged, diffWorkflows, findBreaks, levelOf } from '../../ir/diff/diff.js';
import type { Side } from '../../ir/diff/meaning.js';
import { traitsOf } from '../../nodes/traits.js';
import { matching } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineTenantQueue } from '../tenant-queue.js';
import { findChildren } from '../workflows/children.js';
import { selectDraftIr } from '../workflows/drafts.js';
import { selectLinked } from '../workflows/linked.js';
import type { Workflow } from '../workflows/workflows.js';

const MOST_LISTED = 1000;
const YIELD_EVERY_MS = 10;

const enqueue = defineTenantQueue();

interface WorkflowDiff {
  breaking: boolean;
  changes: (Change & { breaking: boolean })[];
  changeCount: number;
  suggestedVersion: string | null;
}

/** `from` and `to` are each a version's number or `draft`. Null if the workflow or either version does not exist. */
export async function diffVersions(
  ctx: RequestContext,
  { workflowId, from, to }: { workflowId: string; from: string; to: string },
): Promise<WorkflowDiff | null> {
  const where = { id: matching(workflowId), AND: reach(ctx.actor, 'see', 'Workflow') };
  authorize(ctx.actor, 'read', 'Workflow');
  const found = await ctx.transaction(async (tx) => {
    const workflow = await tx.workflow.findFirst({ where, omit: { draftIr: true } });
    if (!workflow) return undefined;
    authorize(ctx.actor, 'read', 'Workflow', workflow);
    const versions = await tx.version.findMany({ where: { workflowId }, select: { number: true, programId: true } });
    const selectSide = async (name: string) => {
      if (name === 'draft') return selectDraftSide(ctx, tx, workflow);
      const version = versions.find(({ number }) => number === name);
      return version && selectProgramSide(tx, version.programId);
    };
    return { before: await selectSide(from), after: await selectSide(to), taken: versions.map(({ number }) => number) };
  });
  if (!found?.before || !found.after) return null;

  const stages = diffWorkflows([found.before, found.after], ctx.language, traitsOf);
  const changes = await enqueue(ctx, () => finish(ctx, stages));
  const [level, [highest]] = [levelOf(changes), found.taken.toSorted(semver.rcompare)];
  return {
    breaking: level === 'major',
    changes: listed(changes).map((change) => ({ ...change, breaking: change.level === 'major' })),
    changeCount: changes.length,
    suggestedVersion: level && highest ? semver.inc(highest, level) : null,
  };
}

/** What the later program does that breaks the callers of the earlier one. */
export async function selectBreaks(
  ctx: RequestContext,
  tx: Transaction,
  fromId: string,
  toId: string,
): Promise<Change[]> {
  const [from, to] = [await selectProgramSide(tx, fromId), await selectProgramSide(tx, toId)];
  return finish(ctx, findBreaks([from, to], ctx.language, traitsOf));
}

/** Lets other work have the event loop between the stages. */
async function finish<Result>({ signal }: RequestContext, stages: Staged<Result>): Promise<Result> {
  for (let yielded = -Infinity; ;) {
    if (performance.now() - yielded >= YIELD_EVERY_MS) {
      await yieldToEventLoop();
      signal?.throwIfAborted();
      yielded = performance.now();
    }
    const stage = stages.next();
    if (stage.done) return stage.value;
  }
}

function listed(changes: Change[]): Change[] {
  if (changes.length <= MOST_LISTED) return changes;
  const isBreaking = ({ level }: Change) => level === 'major';
  return [...changes.filter(isBreaking), ...changes.filter((change) => !isBreaking(change))].slice(0, MOST_LISTED);
}

async function selectProgramSide(tx: Transaction, id: string): Promise<Side> {
  const { ir, links } = await selectLinked(tx, id);
  return selectPins(tx, ir, links);
}

/** With the children that publishing it now would give it. */
async function selectDraftSide(ctx: RequestContext, tx: Transaction, workflow: Workflow): Promise<Side> {
  const ir = await selectDraftIr(tx, workflow);
  const { links } = await findChildren(ctx, tx, workflow.workspaceId, referencesOf(ir, ctx.language));
  return selectPins(tx, ir, links);
}

async function selectPins(tx: Transaction, ir: Json, links: ChildLink[]): Promise<Side> {
  if (links.length === 0) return { ir };
  const where = { id: { in: links.map(({ versionId }) => versionId) } };
  const versions = await tx.version.findMany({ where, select: { id: true, number: true } });
  const numbers = new Map(versions.map(({ id, number }) => [id, number]));
  return {
    ir,
    versionOf({ kind, name, version = null }) {
      const link = links.find((child) => kind === 'workflow' && child.key === name && child.version === version);
      return link && (numbers.get(link.versionId) ?? 'deleted');
    },
  };
}
