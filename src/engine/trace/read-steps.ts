import type { Json } from '../../base/json.js';
import type { Failure } from '../../compiler/failure.js';
import type { StepOutcome } from '../../compiler/host.js';
import type { Step, Transaction } from '../../db/database.js';
import type { BranchDecision } from '../../nodes/node-type.js';
import type { Engine } from '../engine.js';
import { unpackAll } from '../unpack-all.js';
import { readIfFull, summaryFailure } from './detail.js';

export interface StepDetails {
  input: Json;
  output: Json;
  branches: BranchDecision[] | null;
  error: Failure | null;
}

export async function readStepDetails(tx: Transaction, engine: Engine, steps: readonly Step[]): Promise<StepDetails[]> {
  const details = await readIfFull(
    tx,
    steps,
    (step) => step.runId,
    (full) => readFull(tx, engine, full),
  );
  return steps.map(
    ({ errorCode, nodeId }, index) =>
      details[index] ?? { input: null, output: null, branches: null, error: summaryFailure(errorCode, nodeId) },
  );
}

async function readFull(tx: Transaction, { masks }: Engine, steps: readonly Step[]): Promise<StepDetails[]> {
  const valueOf = await unpackAll(
    tx,
    steps.flatMap(({ input, outcome }) => [input, outcome]),
  );
  const maskOf = await masks.ofRunIds(
    tx,
    steps.map(({ runId }) => runId),
  );
  return steps.map((step) => {
    const { output = null, branches = null, error = null } = valueOf<StepOutcome>(step.outcome) ?? {};
    const input = valueOf(step.input) ?? null;
    const mask = maskOf.get(step.runId);
    if (!mask) return { input, output, branches, error };
    return {
      input: mask.input(step.nodeId, input),
      output: mask.output(step.nodeId, output),
      branches: branches && branches.map((one) => ({ ...one, values: mask.branchValues(step.nodeId, one.values) })),
      error: error && mask.failure(error),
    };
  });
}
