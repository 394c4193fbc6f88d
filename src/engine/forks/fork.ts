/**
 * A fork is an ordinary run that starts from the top, with recordings of the original: see `compiler/playback.ts`. It
 * is always of the run at the top of a family, so that forking a child's step also lets its parents go on.
 */
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Json, JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import { Packer } from '../../db/blobs.js';
import type { Run, Step, Transaction } from '../../db/database.js';
import { recordFileUses, selectFiles, usedBy } from '../../db/file-rows.js';
import { insertRun, newRun } from '../../db/run-rows.js';
import { admitRun } from '../admit.js';
import type { LoadedProgram } from '../programs.js';
import { carryInput } from '../recordings/carry-input.js';
import { linkOf } from '../recordings/nodes.js';
import { readFamily } from '../recordings/read-family.js';
import type { EngineServices } from '../services.js';
import { announceStatus } from '../status.js';
import { unpackAll } from '../unpack-all.js';
import { mayAskPerson, requireFittingEdit } from './edit.js';
import { requireKeepsSecrets } from './keeps-secrets.js';
import { type Intent, planFork, repeatsWork } from './plan.js';
import { storeRecordings } from './recording-rows.js';

export interface ForkRequest {
  /** The caller holds its row lock, which keeps retention away. */
  top: Run;
  /** With all the runs below it. */
  family: Run[];
  step: Pick<Step, 'runId' | 'number' | 'nodeId'>;
  startedBy: string;
  /** The program of the draft, to run in place of the original's. */
  draftId?: string;
  edit?: { output: Json; fileIds: string[] };
  /** `toResume` reuses them only if the fork does nothing again that the original has done. */
  reusesDecisions: 'always' | 'toResume' | 'never';
}

export async function forkRun(services: EngineServices, tx: Transaction, request: ForkRequest): Promise<Run> {
  const { programs, masks, language } = services;
  const { top, step, startedBy, draftId, edit, reusesDecisions } = request;
  const { tenantId, workspaceId, workflowId } = top;
  await admitRun(tx, { tenantId, workflowId }, language.limits.queuedRuns);
  const path = pathTo(request);
  // Of the children of a step that was tried again, the one that holds the chosen step counts.
  const isRival = (run: Run) =>
    path.some(({ run: own }) => own !== run && own.parentId === run.parentId && own.parentStep === run.parentStep);
  const family = request.family.filter((run) => !isRival(run));
  const familyIds = family.map(({ id }) => id);
  await requireForkable(tx, familyIds, language.limits.runSteps);

  const programId = draftId ?? top.programId;
  const versionId = draftId ? null : top.versionId;
  const loaded = await programs.loadAll(tx, [programId, ...path.map(({ run }) => run.programId)]);
  const program = required(loaded.get(programId));
  const chosen = await findChosen(services, tx, program, path);
  if (edit) {
    requireFittingEdit(chosen.node, edit.output);
    const child = family.findLast((run) => run.parentId === step.runId && run.parentStep === step.number);
    if (
      versionId !== null &&
      (await mayAskPerson(services, tx, tenantId, { ...chosen, ranProgramId: child?.programId }))
    ) {
      const message = `An edit of "${step.nodeId}" would take the place of a person's decision, which only a test of the draft may do. Run it again, or set \`draft\`.`;
      throw new UserError('DECISION_REQUIRED', message, 'output');
    }
  }
  if (draftId) await requireKeepsSecrets(tx, programs, top.programId, draftId);

  const found = await readFamily(tx, programs, top, family);
  const planned = planFork(found, {
    path,
    edited: edit !== undefined,
    masked: (await masks.ofRuns(tx, [top])).has(top.id),
    reusesDecisions:
      reusesDecisions === 'toResume' ? !repeatsWork(found, { path, programs: loaded }) : reusesDecisions === 'always',
    programs: loaded,
  });
  const id = newId('run');
  const packer = new Packer(tenantId, id);
  const from = required(loaded.get(top.programId));
  const run = newRun({
    id,
    tenantId,
    workspaceId,
    workflowId,
    programId,
    versionId,
    startedBy,
    input: draftId ? packer.pack(await inputForDraft(tx, top, from, program)) : top.input,
    chat: top.chat,
    mocks: top.mocks,
    forkedRunId: step.runId,
    forkedStep: step.number,
    formerStarters: [...new Set([...top.formerStarters, top.startedBy])],
    recordScope: 0,
    createdAt: services.clock.now(),
  });
  tx.defer(insertRun(run));
  await storeRecordings(tx, run, { planned, familyIds, edit: edit ? packer.pack({ output: edit.output }) : null });
  packer.flush(tx);
  await recordFileUses(tx, run, edit?.fileIds ?? []);
  await services.queue.sendRunJob(tx, { tenantId, runId: id });
  announceStatus(tx, run);
  return run;
}

function pathTo({ family, step }: ForkRequest): Intent['path'] {
  const byId = new Map(family.map((run) => [run.id, run]));
  const path = [{ run: required(byId.get(step.runId)), number: step.number }];
  for (const { run } of path) {
    if (run.parentId !== null) path.push({ run: required(byId.get(run.parentId)), number: required(run.parentStep) });
  }
  return path.toReversed();
}

async function requireForkable(tx: Transaction, runIds: string[], most: number): Promise<void> {
  if ((await tx.step.count({ where: { runId: { in: runIds }, status: { not: 'SKIPPED' } }, take: most + 1 })) <= most)
    return;
  const message = `With its child runs, the run has more than the ${most} steps that a fork can take along.`;
  throw new UserError('LIMIT_EXCEEDED', message, 'stepId');
}

/** The node that the fork will come to in the place of the chosen step. */
async function findChosen({ programs }: EngineServices, tx: Transaction, top: LoadedProgram, path: Intent['path']) {
  let program = top;
  for (let depth = 0; ; depth++) {
    const { run, number } = required(path[depth]);
    const where = { runId_number: { runId: run.id, number } };
    const { nodeId } = await tx.step.findUniqueOrThrow({ where, select: { nodeId: true } });
    const node = program.nodes.get(nodeId);
    if (!node) throw new UserError('INPUT_INVALID', `The draft no longer has the node "${nodeId}".`, 'stepId');
    const below = path[depth + 1];
    if (!below) return { program, node };
    program = await programs.load(tx, (linkOf(program, node) ?? below.run).programId);
  }
}

async function inputForDraft(tx: Transaction, top: Run, from: LoadedProgram, to: LoadedProgram): Promise<JsonObject> {
  const stored = required((await unpackAll(tx, [top.input]))<JsonObject>(top.input));
  try {
    return await carryInput(stored, { from, to, isTurn: top.chat !== null }, (ids) =>
      selectFiles(tx, ids, usedBy(top)),
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // Its own message would quote the value, which may be sensitive.
    throw new UserError(error.code, `The draft does not accept the run's \`${error.path}\`.`, 'draft');
  }
}
