import { isDeepStrictEqual } from 'node:util';
import { ensure } from '../../../base/ensure.js';
import { isJsonObject } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import type { PlannedNode, Program } from '../../../compiler/program.js';
import type { Mock, Mocks } from '../case.js';
import { isAsked } from '../check-mocks.js';
import type { TracedStep } from './read-trace.js';
import { resultWithStandIns } from './stand-ins.js';

/** Mocks that answer as the world answered these steps. `timed` ones also take as long, which settles a race. */
export function mocksOf({ nodes }: Program, steps: TracedStep[], timed: boolean): Mocks {
  const byNode = new Map<string, TracedStep[]>();
  for (const step of steps) if (step.answer) ensure(byNode, step.nodeId, () => []).push(step);

  return Object.fromEntries(
    [...byNode].map(([id, visits]): [string, Mock | Mock[]] => {
      const node = required(nodes.get(id));
      if (!isAsked(node)) return [id, { returns: visits[0]?.answer?.output ?? {} }];
      const sequences = visits.map((step) => sequenceOf(node, step, timed));
      const [first, ...others] = sequences.flat();
      if (first && others.every((other) => isDeepStrictEqual(other, first))) return [id, first];

      const returns = visits.some(({ visit }) => visit > 1);
      const placed = visits.flatMap(({ iteration, visit }, index) => {
        const place = { ...(iteration.length > 0 && { iteration }), ...(returns && { visit }) };
        return required(sequences[index]).map((mock) => ({ ...place, ...mock }));
      });
      return [id, placed];
    }),
  );
}

/** A trace keeps only the last attempt. The earlier ones matter only to a step that failed, which tells their number. */
function sequenceOf(node: PlannedNode, step: TracedStep, timed: boolean): Mock[] {
  const { status, attempts, exit, durationMs } = step;
  const { output, error } = required(step.answer);
  const timing = timed ? { afterMs: durationMs } : {};
  const earlier = (mock: Mock) => Array.from({ length: attempts - 1 }, () => mock);

  if (output === null && (status === 'TERMINATED' || error?.code === 'OVERDUE' || exit === 'timeoutNext')) {
    return [{ late: true }];
  }
  if (output === null && error) {
    const fails = { code: error.code, message: error.message.replace(`Step "${node.id}" failed: `, '') };
    const retried = { ...fails, retryable: true, idempotent: true, ...causeOfRetry(node) };
    return [...earlier({ fails: retried }), { fails: { ...fails, retryable: false }, ...timing }];
  }
  const result = isJsonObject(output) ? output : {};
  // Which way an approval went is no secret, whatever field it was written to.
  const decided = typeof result.approved === 'string' && node.spec.effect === 'wait' && { approved: exit === 'next' };
  const mock = { returns: resultWithStandIns(node, { ...result, ...decided }) };
  return [...(error ? earlier(mock) : []), { ...mock, ...timing }];
}

function causeOfRetry({ config }: PlannedNode): { status: number } | { code: string } | undefined {
  const [cause] = config.retry?.on ?? [];
  if (cause === undefined) return undefined;
  return /^[1-5]\d\d$/.test(String(cause)) ? { status: Number(cause) } : { code: String(cause) };
}
