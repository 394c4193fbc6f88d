/**
 * What a workflow's runs say about it. It is worked out when asked, in SQL, from what a summary keeps, and reads no
 * more than `insightRuns` runs and a sample of `insightSteps` steps, however many there are.
 */
import { authorize, may } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import type { Transaction } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';
import { selectVersion } from '../workflows/versions.js';
import type { Workflow } from '../workflows/workflows.js';
import { advise } from './advice.js';
import { describeBranches } from './branches.js';
import { countExits, countNodes, tallySteps } from './count-steps.js';
import { gatherEvidence, isCaller } from './evidence.js';
import { describeNodes } from './nodes.js';
import { type Sample, selectSample } from './sample.js';
import { selectTotals } from './totals.js';
import type { Versions } from './versions.js';
import { DAY_MS, type Window } from './window.js';

export type { Window };

const MOST_DAYS = 366;

/** Null if the workflow has no such version. */
export async function openWindow(
  ctx: RequestContext,
  workflow: Workflow,
  { days, version: number }: { days: number; version?: string | null },
): Promise<Window | null> {
  // The right to read one's own runs does not match this, since it names no starter.
  authorize(ctx.actor, 'read', 'Run', { workspaceId: workflow.workspaceId });
  if (days < 1 || days > MOST_DAYS) {
    throw new UserError('INPUT_INVALID', `\`days\` must be from 1 to ${MOST_DAYS}.`, 'days');
  }
  const to = ctx.clock.now();
  const from = new Date((Math.floor(to.getTime() / DAY_MS) - days + 1) * DAY_MS);
  if (typeof number !== 'string') return { workflow, version: null, days, from, to };

  const version = await ctx.transaction((tx) => selectVersion(tx, workflow, number));
  return version && { workflow, version, days, from, to };
}

/** The fields of one window share a read, and the windows of one request take turns on one connection. */
function defineReader<Value>(read: (ctx: RequestContext, tx: Transaction, window: Window) => Promise<Value>) {
  return defineLoader<Window, Value>(async (ctx, tx, windows) => {
    // Compiling these queries takes longer than running them.
    await tx.$executeRaw`SET LOCAL jit = off`;
    const values = [];
    for (const window of windows) {
      ctx.signal?.throwIfAborted();
      values.push(await read(ctx, tx, window));
    }
    return values;
  });
}

export const loadTotals = defineReader(({ limits }, tx, window) => selectTotals(tx, window, limits.insightRuns));

export const loadFindings = defineReader(async (ctx, tx, window) => {
  const sample = await selectSample(tx, window, ctx.limits);
  const versions = await loadVersions(ctx, tx, window, sample);
  const callers = [...versions.programs.values()].flatMap(({ nodes }) => [...nodes.values()].filter(isCaller));
  const tallies = await tallySteps(tx, sample, [...new Set(callers.map(({ id }) => id))]);

  // A test that no run has made is in no trace, so it is only for those who may see how the workflow is made.
  const labelled = may(ctx.actor, 'read', 'Workflow', window.workflow);
  const branches = describeBranches(versions, tallies, await countExits(tx, sample)).map((branch) =>
    labelled ? branch : { ...branch, label: null },
  );
  const days = window.days === 1 ? 'today' : `the last ${window.days} days`;
  const period = sample.partial ? `of a sample from ${days}` : window.days === 1 ? days : `in ${days}`;
  return {
    sampledRuns: sample.partial ? sample.runs : null,
    nodes: describeNodes(versions, await countNodes(tx, sample)),
    branches,
    advice: advise(gatherEvidence(versions, tallies), branches, period),
  };
});

async function loadVersions(
  { engine }: RequestContext,
  tx: Transaction,
  { workflow, version }: Window,
  sample: Sample,
): Promise<Versions> {
  const { liveVersionId: id } = workflow;
  const currentId = (version ?? (id === null ? null : await tx.version.findUnique({ where: { id } })))?.programId;
  const programIds = sample.versions.map(({ programId }) => programId);
  const programs: Versions['programs'] = new Map();
  // One at a time, so that compiling them never holds the event loop for long.
  for (const programId of new Set(currentId ? [currentId, ...programIds] : programIds)) {
    programs.set(programId, await engine.programs.load(tx, programId));
  }
  return { programs, currentId };
}
