import { ensure } from '../../base/ensure.js';
import { decodeJson } from '../../base/json.js';
import { required } from '../../base/required.js';
import { keyOfPlace } from '../../compiler/recorded-step.js';
import type { Run, Transaction } from '../../db/database.js';
import type { LoadedProgram, Programs } from '../programs.js';
import { asksPerson, looksOutside, signatureOf } from './nodes.js';
import { type Facts, hasEnded } from './recording.js';
import { type StepRow, placesOf, selectSteps } from './step-rows.js';

/** A step of an earlier run, with where its values are and what its child did. */
export interface Found {
  facts: Facts;
  /** Missing for what a fork had on record and never came to. */
  step?: { runId: string; number: number };
  /** Missing if they are of no use, since the step is worked out again. */
  values?: { table: 'steps' | 'recordings'; runId: string; number: number };
  below?: { run?: Run; steps: Found[] };
}

/** The steps of a run and of the runs below it, without their values. `family` has all of those runs. */
export async function readFamily(tx: Transaction, programs: Programs, top: Run, family: Run[]): Promise<Found[]> {
  const loaded = await programs.loadAll(
    tx,
    family.map(({ programId }) => programId),
  );
  const rowsOf = await selectSteps(
    tx,
    family.map(({ id }) => id),
  );
  const inheritedAt = await selectInherited(tx, top);
  const children = new Map(
    family.toSorted((a, b) => (a.id < b.id ? -1 : 1)).map((run) => [`${run.parentId}/${run.parentStep}`, run]),
  );

  function read(run: Run): Found[] {
    const program = required(loaded.get(run.programId));
    const rows = rowsOf.get(run.id) ?? [];
    const placeOf = placesOf(rows);
    const inherited = new Map(inheritedAt(run.recordScope).map((one) => [keyOfPlace(one.facts.place), one]));
    const own = rows.map((row): Found => {
      const node = required(program.nodes.get(row.nodeId));
      const facts = factsOf(run, program, row, placeOf);
      const key = keyOfPlace(facts.place);
      const earlier = inherited.get(key);
      inherited.delete(key);

      const step = { runId: run.id, number: row.number };
      const child = children.get(`${run.id}/${row.number}`);
      const values = looksOutside(node) || facts.edited ? ({ table: 'steps', ...step } as const) : undefined;
      const found = { facts, step, values, below: child && { run: child, steps: read(child) } };
      if (child) facts.child = childOf(child);
      if (!earlier) return found;
      const { place, began, ended, fatal } = facts;
      if (!child && values && (row.reused || !hasEnded(facts) || wasRefused(facts, earlier.facts))) {
        return { ...earlier, step, facts: { ...earlier.facts, ...(row.reused && { fatal }), place, began, ended } };
      }
      const { sys, beganAt, endedAt } = earlier.facts;
      const sawThePast = beganAt !== null && (!values || facts.edited || (child && child.recordScope !== null));
      return sawThePast ? { ...found, facts: { ...facts, sys, beganAt, endedAt: endedAt ?? facts.endedAt } } : found;
    });
    return [...own, ...[...inherited.values()].map((unreached) => after(run.lastEvent, unreached))];
  }

  return read(top);
}

/** A fork that declined to make a call has learnt nothing about it, so the earlier record stands. */
function wasRefused({ errorCode, exit }: Facts, earlier: Facts): boolean {
  return exit === null && (errorCode === 'CALL_CHANGED' || (errorCode === 'OUTCOME_UNKNOWN' && !hasEnded(earlier)));
}

function childOf({ workflowId, versionId, programId, status, errorNodeId }: Run): Facts['child'] {
  return { workflowId, versionId, programId, scope: 0, ranItsCourse: status === 'COMPLETED' || errorNodeId !== null };
}

function factsOf(run: Run, program: LoadedProgram, row: StepRow, placeOf: ReturnType<typeof placesOf>): Facts {
  const { status, exit, errorCode, attempts, retried, hasParts } = row;
  const { legs, loops } = placeOf(row, program);
  const failed = (step: StepRow) => step.status === 'FAILED' && step.exit === null;
  const node = required(program.nodes.get(row.nodeId));
  const ended = row.ended ?? run.lastEvent + 1;
  return {
    place: legs,
    status,
    exit,
    errorCode,
    attempts,
    signature: signatureOf(node),
    sys: { runId: run.id, userId: run.startedBy },
    beganAt: row.startedAt?.getTime() ?? null,
    endedAt: row.finishedAt?.getTime() ?? null,
    began: row.began ?? ended,
    retried,
    ended,
    hasParts,
    asksPerson: asksPerson(node),
    edited: row.mocked,
    fatal:
      run.errorNodeId === row.nodeId &&
      failed(row) &&
      loops.every((loop, depth) => failed(loop) && loop.attempts === legs[depth]?.attempt),
  };
}

/** What a fork was given, by scope. Without it, a fork of a fork would not know of calls that the first never came to. */
async function selectInherited(tx: Transaction, top: Run): Promise<(scope: number | null) => Found[]> {
  const select = { scope: true, number: true, facts: true };
  const rows = top.recordScope === null ? [] : await tx.recording.findMany({ where: { runId: top.id }, select });
  const byScope = new Map<number | null, typeof rows>();
  for (const row of rows) ensure(byScope, row.scope, () => []).push(row);

  const at = (scope: number | null): Found[] =>
    (byScope.get(scope) ?? []).flatMap(({ number, facts: stored }) => {
      const { role, follows: _, ...facts } = decodeJson<Facts>(stored);
      const values = { table: 'recordings', runId: top.id, number } as const;
      return role === 'chosen' ? [] : { facts, values, below: facts.child && { steps: at(facts.child.scope) } };
    });
  return at;
}

function after(turns: number, found: Found): Found {
  const { began, retried, ended } = found.facts;
  const moved = { began: began + turns, retried: retried.map((turn) => turn + turns), ended: ended + turns };
  return { ...found, facts: { ...found.facts, ...moved } };
}
