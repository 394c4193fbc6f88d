import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, isJsonObject, own } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import type { Program } from '../../../compiler/program.js';
import { nameOfPart } from '../../../ir/values/wording.js';
import { MASK } from '../../trace/masking/mask.js';
import type { Case, Expectations } from '../case.js';
import { countVisits, pathOf } from '../differences.js';
import type { Bench, CaseResult } from '../run-case.js';
import { runCases } from '../run-cases.js';
import { mocksOf } from './mocks.js';
import type { Trace } from './read-trace.js';
import { withStandIns } from './stand-ins.js';

/** A longer one is of no use to a reader, so the case counts visits instead. */
const LONGEST_PATH = 200;

/**
 * A case that expects what the run did. It is rehearsed as it is made, and expects only the output that the rehearsal
 * gives too. So it keeps no value that depends on the clock or on a sensitive field, which an end may have named.
 */
export async function caseOfTrace<Runnable extends Program>(
  bench: Bench<Runnable>,
  trace: Trace,
  name: string,
  signal?: AbortSignal,
): Promise<{ made: Case; result: CaseResult; notes: string[] }> {
  const { run, error, steps } = trace;
  const tryOut = async (one: Case) => required((await runCases(bench, [one], signal)).results[0]);
  const path = pathOf(steps);
  const visits = Object.fromEntries(countVisits(path));
  const ending: Expectations = error
    ? { status: 'FAILED', error: { code: error.code, ...(error.nodeId !== null && { nodeId: error.nodeId }) } }
    : { status: 'COMPLETED' };
  const sys = { now: (run.startedAt ?? run.createdAt).toISOString(), runId: run.id, userId: run.startedBy };

  async function attempt(timed: boolean) {
    const given = { name, ...inputOf(bench.program, trace), sys, mocks: mocksOf(bench.program, steps, timed) };
    const result = await tryOut({ ...given, expect: { ...ending, visits } });
    const left: string[] = [];
    const output = isJsonObject(trace.output) && agreed(trace.output, result.rehearsal?.output ?? {}, 'output', left);
    return { given, result, output, left, faults: result.passed ? left.length : Infinity };
  }
  const plain = await attempt(false);
  const timed = plain.faults > 0 ? await attempt(true) : plain;
  const { given, result, output, left } = timed.faults < plain.faults ? timed : plain;

  const inOrder = path.length <= LONGEST_PATH && isDeepStrictEqual(path, pathOf(result.rehearsal?.steps ?? []));
  const reply = trace.chat && result.passed && { reply: result.reply };
  const expect = { ...ending, ...(output && { output }), ...(inOrder ? { path } : { visits }), ...reply };
  const made = { ...given, expect } as Case;
  const notes = [
    ...(JSON.stringify([trace.input, trace.chat, steps]).includes(MASK)
      ? ['Sensitive values are replaced by stand-ins.']
      : []),
    ...(result.passed
      ? left.map((part) => `\`${part}\` is not expected, since it depends on a sensitive value or on the time.`)
      : ['The case does not repeat the run yet. Edit its input or its mocks until it does.']),
  ];
  return { made, result, notes };
}

function inputOf({ workflow }: Program, { run, input, chat }: Trace): Pick<Case, 'input' | 'chat'> {
  const { fields } = workflow.graph;
  const entries = Object.entries(input as JsonObject).map(
    ([name, value]) => [name, withStandIns(value, fields.get(name))] as const,
  );
  const isCarried = ([name]: (typeof entries)[number]) =>
    run.turn !== null && fields.get(name)?.scope === 'conversation';
  const carried = entries.filter(isCarried);
  return {
    input: Object.fromEntries(entries.filter((entry) => !isCarried(entry))),
    ...(chat && { chat: { ...chat, ...(carried.length > 0 && { fields: Object.fromEntries(carried) }) } }),
  };
}

/** The members that both have alike. The names of the others are added to `left`. */
function agreed(real: JsonObject, rehearsed: JsonObject, name: string, left: string[]): JsonObject {
  return Object.fromEntries(
    Object.entries(real).flatMap(([key, value]) => {
      const other = own(rehearsed, key);
      if (isDeepStrictEqual(value, other)) return [[key, value]];
      if (isJsonObject(value) && isJsonObject(other)) return [[key, agreed(value, other, nameOfPart(name, key), left)]];
      left.push(nameOfPart(name, key));
      return [];
    }),
  );
}
