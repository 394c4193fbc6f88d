import type { Json, JsonObject } from '../../base/json.js';
import type { Failure } from '../../compiler/failure.js';
import type { Run, Transaction } from '../../db/database.js';
import { hasBlobs } from '../../db/packing.js';
import type { Engine } from '../engine.js';
import { unpackAll } from '../unpack-all.js';
import { readIfFull, summaryFailure } from './detail.js';
import type { RunMask } from './masking/run-mask.js';

export interface RunEnding {
  output: Json;
  error: Failure | null;
}

export async function readRunInputs(tx: Transaction, engine: Engine, runs: readonly Run[]): Promise<Json[]> {
  return (await readColumn<JsonObject>(tx, engine, runs, 'input')).map((stored) => {
    if (!stored) return null;
    const { value = {}, mask } = stored;
    return mask ? mask.runInput(value) : value;
  });
}

export async function readRunEndings(tx: Transaction, engine: Engine, runs: readonly Run[]): Promise<RunEnding[]> {
  const stored = await readColumn<{ output?: JsonObject; error?: Failure }>(tx, engine, runs, 'outcome');
  return runs.map((run, index) => {
    if (!stored[index]) return { output: null, error: summaryFailure(run.errorCode, run.errorNodeId) };
    const { value: { output = null, error = null } = {}, mask } = stored[index];
    if (!mask) return { output, error };
    // A draft may name in its output what the run that it was forked from kept to itself.
    const isAnswer = run.parentId === null && (run.forkedRunId === null || run.versionId !== null);
    return {
      output: output && (isAnswer ? mask.runOutput(output) : mask.childOutput(output)),
      error: error && mask.failure(error),
    };
  });
}

/** Undefined for a run whose details have been erased. */
async function readColumn<Value>(
  tx: Transaction,
  { masks }: Engine,
  runs: readonly Run[],
  column: 'input' | 'outcome',
): Promise<({ value?: Value; mask?: RunMask } | undefined)[]> {
  async function read(full: readonly Run[]) {
    const valueOf = await unpackAll(
      tx,
      full.map((run) => run[column]),
    );
    const maskOf = await masks.ofRuns(tx, full);
    return full.map((run) => ({ value: valueOf<Value>(run[column]), mask: maskOf.get(run.id) }));
  }

  // Erasing cannot come between two reads where the row itself holds all there is to know.
  const isWhole = (run: Run) =>
    run.rootId === null && run.retention === 'FULL' && masks.isPlain(run.id) && !hasBlobs(run[column]);
  return runs.every(isWhole) ? read(runs) : readIfFull(tx, runs, (run) => run.id, read);
}
