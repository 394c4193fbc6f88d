import type { Json } from '../../base/json.js';
import type { Transaction, Wait } from '../../db/database.js';
import { unpackAll } from '../unpack-all.js';

/** What each wait asks, which is the input of its step. Nothing is masked: a reviewer sees what was mapped for them. */
export async function readWaitRequests(
  tx: Transaction,
  waits: readonly Pick<Wait, 'runId' | 'stepNumber'>[],
): Promise<Json[]> {
  const steps = await tx.step.findMany({
    where: { OR: waits.map(({ runId, stepNumber }) => ({ runId, number: stepNumber })) },
    select: { runId: true, number: true, input: true },
  });
  const valueOf = await unpackAll(
    tx,
    steps.map((step) => step.input),
  );
  const inputs = new Map(steps.map(({ runId, number, input }) => [`${runId}/${number}`, valueOf<Json>(input)]));
  return waits.map(({ runId, stepNumber }) => inputs.get(`${runId}/${stepNumber}`) ?? null);
}
