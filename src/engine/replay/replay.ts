import { UserError } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { Failure } from '../../compiler/failure.js';
import type { Run } from '../../db/database.js';
import { deepEquals } from '../../ir/values/compare.js';
import type { LoadedProgram } from '../programs.js';
import { carryInput } from '../recordings/carry-input.js';
import { lookupOf } from '../recordings/lookup.js';
import type { Rehearsal, Script } from '../rehearsal/rehearsal.js';
import { rehearse } from '../rehearsal/rehearse.js';
import { type Parting, compare } from './compare.js';
import type { Past } from './read-past.js';

export interface Replayed {
  run: Run;
  verdict: 'SAME' | 'OTHER_PATH' | 'OTHER_OUTPUT' | 'INPUT_REFUSED' | 'NEEDS_LIVE_CALL';
  step?: Parting;
  reason?: string;
  /** The ids of the nodes that would have to be called. */
  liveCalls: string[];
  output?: JsonObject;
  error?: Failure;
}

type Options = Pick<Script<LoadedProgram>, 'program' | 'loadChild' | 'signal' | 'timeoutMs'> & { now: Date };

/** Goes through a finished run again on another program. Undefined if it was stopped. */
export async function replay(past: Past, { now, ...options }: Options): Promise<Replayed | undefined> {
  const { run, chat, masked, scopes } = past;
  const { program } = options;
  let input;
  try {
    const between = { from: required(scopes[0]).program, to: program, isTurn: run.turn !== null };
    input = await carryInput(past.input, between, async () => past.files);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const reason = masked ? `The draft does not accept \`${error.path}\`.` : error.message;
    return { run, verdict: 'INPUT_REFUSED', reason, liveCalls: [] };
  }

  const entered = new Map<number, LoadedProgram>();
  function recordingsOf(own: LoadedProgram, scope: number) {
    entered.set(scope, own);
    return lookupOf(required(scopes[scope]).recordings, { program: own, now: () => now });
  }
  const rehearsal = await rehearse({
    ...options,
    input,
    chat,
    sys: { runId: run.id, userId: run.startedBy },
    now: run.startedAt ?? now,
    recordings: recordingsOf(program, 0),
    recordingsOfChild: recordingsOf,
    // Only what has no result on record is asked for, and all that can be had without a call is a linked child's.
    answer: ({ node }) => (node.spec.effect === 'wait' && 'workflow' in node.config ? 'descend' : undefined),
  });
  if (rehearsal.status === 'STOPPED') return undefined;

  const { path, call, value, reply } = compare(past, rehearsal, program, entered);
  const liveCalls = [...new Set(rehearsal.unanswered.map(({ node }) => node.id))];
  // A mask follows the run's own IR, and cannot know where a draft puts a sensitive value.
  const shown = { run, liveCalls, ...(!masked && { output: rehearsal.output, error: rehearsal.error }) };
  if (path) return { ...shown, verdict: 'OTHER_PATH', step: path, reason: path.reason };
  if (rehearsal.status === 'UNANSWERED')
    return { ...shown, verdict: 'NEEDS_LIVE_CALL', step: call, reason: call?.reason };
  const ending = otherEnding(past, rehearsal);
  if (ending) return { ...shown, verdict: 'OTHER_OUTPUT', step: value ?? reply, reason: ending };
  return reply
    ? { ...shown, verdict: 'OTHER_OUTPUT', step: reply, reason: reply.reason }
    : { ...shown, verdict: 'SAME' };
}

function otherEnding({ ending }: Past, { output = {}, error }: Rehearsal): string | undefined {
  if ('error' in ending) {
    if (!error) return `It would complete, where the run failed with ${ending.error.code}.`;
    const same = error.code === ending.error.code && error.message === ending.error.message;
    return same ? undefined : `It would fail with ${error.code}, and not as the run did.`;
  }
  if (error) return `It would fail with ${error.code}, where the run completed.`;
  const [before, after] = [new Map(Object.entries(ending.output)), new Map(Object.entries(output))];
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (key) => before.has(key) !== after.has(key) || !deepEquals(before.get(key) ?? null, after.get(key) ?? null),
  );
  return changed.length === 0
    ? undefined
    : `The output would differ in ${changed.map((key) => `\`${key}\``).join(', ')}.`;
}
