import { ensure } from '../../base/ensure.js';
import { StepError, UserError } from '../../base/errors.js';
import { type JsonObject, isJsonObject, mapValues, own } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { required } from '../../base/required.js';
import type { Fields } from '../../ir/field.js';
import { acceptFields } from '../../ir/input.js';
import type { Place, Question, Reply } from '../rehearsal/rehearsal.js';
import type { Mock, Mocks } from './case.js';
import { runsChild } from './check-mocks.js';
import { nameOfNode } from './failure.js';

/** For one rehearsal, since it remembers how far each sequence has come. Undefined is for a step with no mock. */
export function answerByMocks(mocks: Mocks, limits: Limits): (question: Question) => Reply | undefined {
  const mocksAt = new Map([[keyOfPath([]), mocks]]);
  const sequences = new Map<Mock | Mock[], Sequences>();

  return (question) => {
    const { path, node, iteration, visit } = question;
    const given = own(required(mocksAt.get(keyOfPath(path))), node.id);
    const mock =
      given &&
      takeNext(
        ensure(sequences, given, () => sortByPlace([given].flat())),
        question,
      );
    if (mock && !mock.child) return replyOf(mock, question, limits);
    if (!runsChild(node)) return undefined;
    mocksAt.set(keyOfPath([...path, { nodeId: node.id, iteration, visit }]), mock?.child ?? {});
    return 'descend';
  };
}

function keyOfPath(path: Place[]): string {
  return JSON.stringify(path.map(({ nodeId, iteration, visit }) => [nodeId, iteration, visit]));
}

/** The mocks of one node, by the pass and the visit that they are for. */
type Sequences = Map<string, { items: Mock[]; used: number }>;

function keyOfPlace({ iteration, visit }: Pick<Mock, 'iteration' | 'visit'>): string {
  return JSON.stringify([iteration, visit]);
}

function sortByPlace(items: Mock[]): Sequences {
  const sequences: Sequences = new Map();
  for (const item of items) ensure(sequences, keyOfPlace(item), () => ({ items: [], used: 0 })).items.push(item);
  return sequences;
}

/** From the sequence that names the step most closely. Its last item repeats. */
function takeNext(sequences: Sequences, { iteration, visit }: Question): Mock | undefined {
  const places = [{ iteration, visit }, { iteration }, { visit }, {}];
  const sequence = places.map((place) => sequences.get(keyOfPlace(place))).find(Boolean);
  return sequence?.items[Math.min(sequence.used++, sequence.items.length - 1)];
}

function replyOf({ returns = null, fails, decides, late, afterMs }: Mock, question: Question, limits: Limits): Reply {
  if (late) return 'overdue';
  if (fails) return { error: errorOf(fails, question), idempotent: fails.idempotent, afterMs };
  return { result: decides ? resultOfDecision(decides, question, limits) : returns, afterMs };
}

function errorOf({ code, message, status, retryable }: NonNullable<Mock['fails']>, { node }: Question): StepError {
  const isPassing = status === undefined ? node.spec.effect === 'wait' : [408, 429].includes(status) || status >= 500;
  return new StepError(
    code ?? (status === undefined ? 'MOCKED_FAILURE' : 'HTTP_ERROR'),
    message ?? (status === undefined ? 'Its mock says that it fails.' : `It was answered with status ${status}.`),
    { status, retryable: retryable ?? isPassing, final: retryable === false },
  );
}

/** The form is held to the rules that a reviewer is held to. */
function resultOfDecision(decision: NonNullable<Mock['decides']>, question: Question, limits: Limits): JsonObject {
  const { approved, comment = null } = decision;
  const { input, node, path } = question;
  const form = ((isJsonObject(input) && input.form) || {}) as Fields;
  const fields = approved ? form : mapValues(form, (field) => ({ ...field, required: false }));
  try {
    const decided = { approved, comment, data: acceptFields(fields, decision.data ?? {}, 'data', limits) };
    return { ...decided, decisions: [decided] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const message = `The decision for ${nameOfNode(node.id, path)} does not fit its form. ${error.message}`;
    throw new UserError(error.code, message);
  }
}
