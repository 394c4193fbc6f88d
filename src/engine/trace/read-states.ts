import { ensure } from '../../base/ensure.js';
import { type Json, type JsonObject, own } from '../../base/json.js';
import { required } from '../../base/required.js';
import { type Entry, Ledger } from '../../compiler/ledger.js';
import type { Program } from '../../compiler/program.js';
import type { Step, Transaction } from '../../db/database.js';
import type { Engine } from '../engine.js';
import { type EntryRow, applyEntry, selectEntries } from '../entry-rows.js';
import { unpackAll } from '../unpack-all.js';
import { readIfFull } from './detail.js';
import type { RunMask } from './masking/run-mask.js';

export interface StepStates {
  stateBefore: JsonObject;
  stateChanges: { field: string; before: Json; after: Json }[];
}

/** Undefined for the steps of a run that has only its summary. */
export function readStepStates(
  tx: Transaction,
  engine: Engine,
  steps: readonly Step[],
): Promise<(StepStates | undefined)[]> {
  return readIfFull(
    tx,
    steps,
    (step) => step.runId,
    (full) => readFull(tx, engine, full),
  );
}

/** The state around each step. No step stores it: it comes from applying each run's entries once. */
async function readFull(tx: Transaction, engine: Engine, steps: readonly Step[]): Promise<StepStates[]> {
  const wanted = new Map<string, Step[]>();
  for (const step of steps) ensure(wanted, step.runId, () => []).push(step);

  const runs = await tx.run.findMany({
    where: { id: { in: [...wanted.keys()] } },
    select: { id: true, rootId: true, programId: true, lastEvent: true, input: true },
  });
  const programs = await engine.programs.loadAll(
    tx,
    runs.map((run) => run.programId),
  );
  const rows = await selectEntries(tx, {
    OR: [...wanted].map(([runId, some]) => ({
      runId,
      entryNumber: { lte: some.reduce((last, step) => Math.max(last, step.entryNumber ?? step.entriesSeen), 0) },
    })),
  });
  const valueOf = await unpackAll(tx, [...runs.map((run) => run.input), ...rows.map((row) => row.entry)]);

  const entries = new Map<string, ReadEntry[]>();
  for (const row of rows)
    ensure(entries, row.runId, () => []).push({ row, entry: required(valueOf<Entry>(row.entry)) });
  const states = new Map(
    runs.flatMap((run) => {
      const program = required(programs.get(run.programId));
      const ledger = new Ledger(program, required(valueOf<JsonObject>(run.input)));
      return [...statesOf(program, ledger, entries.get(run.id) ?? [], required(wanted.get(run.id)))];
    }),
  );
  const maskOf = await engine.masks.ofRuns(tx, runs);
  return steps.map((step) => masked(required(states.get(step)), step, maskOf.get(step.runId)));
}

function masked(states: StepStates, { nodeId }: Step, mask: RunMask | undefined): StepStates {
  if (!mask) return states;
  return {
    stateBefore: mask.state(nodeId, states.stateBefore),
    stateChanges: states.stateChanges.map(({ field, before, after }) => ({
      field,
      before: mask.field(nodeId, field, before),
      after: mask.field(nodeId, field, after),
    })),
  };
}

interface ReadEntry {
  row: EntryRow;
  entry: Entry;
}

function statesOf(program: Program, ledger: Ledger, entries: ReadEntry[], steps: Step[]): Map<Step, StepStates> {
  const states = new Map(steps.map((step): [Step, StepStates] => [step, { stateBefore: {}, stateChanges: [] }]));
  const beginning = new Map<number, Step[]>();
  const writing = new Map<number | null, Step[]>();
  for (const step of steps) {
    ensure(beginning, step.entriesSeen, () => []).push(step);
    ensure(writing, step.entryNumber, () => []).push(step);
  }
  const read = ({ frame, nodeId }: Pick<Step, 'frame' | 'nodeId'>, names: string[] | 'all') =>
    ledger.readForTrace({ frame, graph: required(program.nodes.get(nodeId)).graph }, names);
  const noteBeginnings = (seen: number) => {
    for (const step of beginning.get(seen) ?? []) required(states.get(step)).stateBefore = read(step, 'all');
  };

  noteBeginnings(0);
  for (const [index, { row, entry }] of entries.entries()) {
    const writers = writing.get(index + 1) ?? [];
    const names = writers.length > 0 ? [...new Set([...(entry.reset ?? []), ...Object.keys(entry.writes ?? {})])] : [];
    const before = read(row, names);
    applyEntry(program, ledger, row, entry);
    const after = read(row, names);
    const changes = names.map((field) => ({
      field,
      before: own(before, field) ?? null,
      after: own(after, field) ?? null,
    }));
    for (const step of writers) required(states.get(step)).stateChanges = changes;
    noteBeginnings(index + 1);
  }
  return states;
}
