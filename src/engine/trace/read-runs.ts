import type { Json, JsonObject } from '../../base/json.js';
import type { Failure } from '../../compiler/failure.js';
import type { Run, Transaction } from '../../db/database.js';
import type { Engine } from '../engine.js';
import { unpackAll } from '../unpack-all.js';
import { readIfFull, summaryFailure } from './detail.js';

export interface RunDetails {
  input: Json;
  output: Json;
  error: Failure | null;
}

export async function readRunDetails(tx: Transaction, engine: Engine, runs: readonly Run[]): Promise<RunDetails[]> {
  const details = await readIfFull(
    tx,
    runs,
    (run) => run.id,
    (full) => readFull(tx, engine, full),
  );
  return runs.map(
    ({ errorCode, errorNodeId }, index) =>
      details[index] ?? { input: null, output: null, error: summaryFailure(errorCode, errorNodeId) },
  );
}

async function readFull(tx: Transaction, { masks }: Engine, runs: readonly Run[]): Promise<RunDetails[]> {
  const valueOf = await unpackAll(
    tx,
    runs.flatMap(({ input, outcome }) => [input, outcome]),
  );
  const maskOf = await masks.ofRuns(tx, runs);
  return runs.map((run) => {
    const { output = null, error = null } = valueOf<{ output?: JsonObject; error?: Failure }>(run.outcome) ?? {};
    const input = valueOf<JsonObject>(run.input) ?? {};
    const mask = maskOf.get(run.id);
    if (!mask) return { input, output, error };
    // A draft may name in its output what the run that it was forked from kept to itself.
    const isAnswer = run.parentId === null && (run.forkedRunId === null || run.versionId !== null);
    return {
      input: mask.runInput(input),
      output: output && (isAnswer ? mask.runOutput(output) : mask.childOutput(output)),
      error: error && mask.failure(error),
    };
  });
}
