import type { Json, JsonObject } from '../../base/json.js';
import type { Failure } from '../../compiler/failure.js';
import type { Run, Transaction } from '../../db/database.js';
import type { Engine } from '../engine.js';
import { unpackAll } from '../unpack-all.js';

export interface RunDetails {
  input: Json;
  output: Json;
  error: Failure | null;
}

export async function readRunDetails(tx: Transaction, _engine: Engine, runs: readonly Run[]): Promise<RunDetails[]> {
  const valueOf = await unpackAll(
    tx,
    runs.flatMap(({ input, outcome }) => [input, outcome]),
  );
  return runs.map((run) => {
    const { output = null, error = null } = valueOf<{ output?: JsonObject; error?: Failure }>(run.outcome) ?? {};
    return { input: valueOf(run.input) ?? null, output, error };
  });
}
