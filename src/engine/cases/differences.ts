import { type Json, isJsonObject, own } from '../../base/json.js';
import { nearest } from '../../base/nearest.js';
import type { Program } from '../../compiler/program.js';
import { nameOfPart, shorten, show } from '../../ir/values/wording.js';
import type { Rehearsal, RehearsedStep } from '../rehearsal/rehearsal.js';
import type { Expectations } from './case.js';
import { type CaseFailure, MOST_FAILURES } from './failure.js';

const CONTEXT_CHARACTERS = 20;

/** The nodes of the steps that began, in order. */
export function pathOf(steps: { nodeId: string; status: string; attempts: number }[]): string[] {
  return steps.filter(({ status, attempts }) => attempts > 0 || status === 'FAILED').map(({ nodeId }) => nodeId);
}

export function countVisits(path: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const id of path) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

/** How a rehearsal that completed or failed differs from what was expected of it. */
export function differences(program: Program, expected: Expectations, actual: Rehearsal, reply: string): CaseFailure[] {
  const path = pathOf(actual.steps);
  const said = expected.reply === undefined ? [] : [...compare(expected.reply, reply, 'reply', true)];
  return [
    ...endingDifferences(expected, actual),
    ...(expected.path ? pathDifferences(expected.path, path, actual.steps) : []),
    ...visitDifferences(program, expected.visits ?? {}, countVisits(path)),
    ...said.map((message) => ({ code: 'REPLY' as const, message })),
  ];
}

function endingDifferences(expected: Expectations, { status, output, error }: Rehearsal): CaseFailure[] {
  if (status !== (expected.status ?? (expected.error ? 'FAILED' : 'COMPLETED'))) {
    if (!error) return [{ code: 'STATUS', message: 'The run completed, and was expected to fail.' }];
    const message = `The run failed with ${error.code}, and was expected to complete. ${error.message}`;
    return [{ code: 'STATUS', message, nodeId: error.nodeId ?? undefined }];
  }

  const failures: CaseFailure[] = [];
  for (const message of expected.error ? compare({ ...expected.error }, error ?? null, 'error', false) : []) {
    failures.push({ code: 'ERROR', message, nodeId: error?.nodeId ?? undefined });
  }
  const exact = expected.exactOutput === true;
  for (const message of output ? compare(expected.output ?? {}, output, 'output', exact) : []) {
    if (failures.push({ code: 'OUTPUT', message }) >= MOST_FAILURES) break;
  }
  return failures;
}

/** Unless it is `exact`, an object may have more keys than are expected. */
function* compare(expected: Json, actual: Json, name: string, exact: boolean): Generator<string> {
  if (isJsonObject(expected) && isJsonObject(actual)) {
    for (const [key, value] of Object.entries(expected)) {
      const found = own(actual, key);
      if (found === undefined) yield `\`${nameOfPart(name, key)}\` is missing, and was expected to be ${show(value)}.`;
      else yield* compare(value, found, nameOfPart(name, key), exact);
    }
    for (const [key, value] of exact ? Object.entries(actual) : []) {
      if (!Object.hasOwn(expected, key)) yield `\`${nameOfPart(name, key)}\` is ${show(value)}, and was not expected.`;
    }
  } else if (Array.isArray(expected) && Array.isArray(actual)) {
    if (expected.length !== actual.length) {
      yield `\`${name}\` has a length of ${actual.length}, and was expected to have ${expected.length}.`;
      return;
    }
    for (const [index, item] of expected.entries()) {
      yield* compare(item, actual[index] ?? null, nameOfPart(name, index), exact);
    }
  } else if (expected !== actual) {
    const [wanted, found] = fromFirstDifference(expected, actual);
    yield `\`${name}\` is ${show(found)}, and was expected to be ${show(wanted)}.`;
  }
}

/** A message shows only the beginning of a long text, where two may well agree. */
function fromFirstDifference(one: Json, other: Json): [Json, Json] {
  if (typeof one !== 'string' || typeof other !== 'string') return [one, other];
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  if (same < 3 * CONTEXT_CHARACTERS) return [one, other];
  const rest = (text: string) => `…${text.slice(same - CONTEXT_CHARACTERS).toWellFormed()}`;
  return [rest(one), rest(other)];
}

function pathDifferences(expected: string[], actual: string[], steps: RehearsedStep[]): CaseFailure[] {
  let at = 0;
  while (at < expected.length && expected[at] === actual[at]) at++;
  const [before, wanted, found] = [actual[at - 1], expected[at], actual[at]];
  if (wanted === found) return [];

  const where = before === undefined ? 'At first' : `After "${before}" (step ${at} of the path)`;
  const went = found === undefined ? 'ended' : `went to "${found}"`;
  const instead = wanted === undefined ? 'end' : `go to "${shorten(wanted)}"`;
  const began = steps.filter((step) => pathOf([step]).length > 0);
  const tested = Object.assign({}, ...(began[at - 1]?.branches ?? []).map(({ values }) => values)) as Record<
    string,
    Json
  >;
  const values = Object.entries(tested).map(([path, value]) => `${path} = ${show(value)}`);
  const why = values.length > 0 ? ` It saw ${values.join(', ')}.` : '';
  const message = `${where} the run ${went}, and was expected to ${instead}.${why}`;
  return [{ code: 'PATH', message, nodeId: before }];
}

function visitDifferences({ nodes }: Program, expected: Record<string, number>, actual: Map<string, number>) {
  const times = (count: number) => (count === 1 ? 'once' : `${count} times`);
  const wrong = Object.entries(expected).filter(([id, wanted]) => !nodes.has(id) || (actual.get(id) ?? 0) !== wanted);
  return wrong.slice(0, MOST_FAILURES).map(([nodeId, wanted]): CaseFailure => {
    if (!nodes.has(nodeId)) {
      const meant = nearest(nodeId, nodes.keys());
      const message = `\`visits\` names "${shorten(nodeId)}", which is no node.${meant ? ` Did you mean "${meant}"?` : ''}`;
      return { code: 'CASE_INVALID', message };
    }
    const found = actual.get(nodeId) ?? 0;
    const did = found === 0 ? 'did not run' : `ran ${times(found)}`;
    const should = wanted === 0 ? 'not to run' : `to run ${times(wanted)}`;
    return { code: 'PATH', message: `"${nodeId}" ${did}, and was expected ${should}.`, nodeId };
  });
}
