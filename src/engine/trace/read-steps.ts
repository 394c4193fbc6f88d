import type { Json } from '../../base/json.js';
import type { Failure } from '../../compiler/failure.js';
import type { StepOutcome } from '../../compiler/host.js';
import type { Step, Transaction } from '../../db/database.js';
import type { BranchDecision } from '../../nodes/node-type.js';
import type { Engine } from '../engine.js';
import { unpackAll } from '../unpack-all.js';

export interface StepDetails {
  input: Json;
  output: Json;
  branches: BranchDecision[] | null;
  error: Failure | null;
}

export async function readStepDetails(
  tx: Transaction,
  _engine: Engine,
  steps: readonly Step[],
): Promise<StepDetails[]> {
  const valueOf = await unpackAll(
    tx,
    steps.flatMap(({ input, outcome }) => [input, outcome]),
  );
  return steps.map((step) => {
    const { output = null, branches = null, error = null } = valueOf<StepOutcome>(step.outcome) ?? {};
    return { input: valueOf(step.input) ?? null, output, branches, error };
  });
}
