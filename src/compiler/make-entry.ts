import { StepError } from '../base/errors.js';
import { describeExcess } from '../base/json-size.js';
import { type Json, type JsonObject, mapValues } from '../base/json.js';
import type { Limits } from '../base/limits.js';
import { FieldMismatch, coerce } from '../ir/values/coerce.js';
import { show } from '../ir/values/wording.js';
import type { Conclusion, StepContext } from '../nodes/node-type.js';
import { type Failure, StatedError } from './failure.js';
import { type Entry, fieldIn } from './ledger.js';
import type { PlannedNode, Program } from './program.js';

/** What a step's conclusion, and the `outputMapping` of its result if it has one, do to the run. */
export function entryOf(
  program: Program,
  node: PlannedNode,
  context: StepContext<unknown>,
  conclusion: Conclusion,
  result: Json | undefined,
): Entry | undefined {
  const { reset, yields, exit = 'next' } = conclusion;
  const { outputMapping } = node.config;
  const mapped = outputMapping && result !== undefined ? context.resolve.over(result).mapping(outputMapping) : {};
  // A reviewer who rejects fills in nothing, and that must not fail the step on a field that is required.
  const kept = Object.entries(mapped).filter(
    ([name, value]) => value !== null || exit === 'next' || !fieldIn(node.graph, name).required,
  );
  const writes = fitWrites(program, node, { ...conclusion.writes, ...Object.fromEntries(kept) });
  if (typeof yields === 'object') checkSize(yields, 'Its output', program.language.limits);
  return writes || reset?.length || yields ? { reset, writes, yields } : undefined;
}

/** What the `errorMapping` of a failed step does to the run. */
export function errorEntryOf(
  program: Program,
  node: PlannedNode,
  context: StepContext<unknown>,
  { code, message, nodeId }: Failure,
  attempts: number,
): Entry | undefined {
  const { errorMapping } = node.config;
  if (!errorMapping) return undefined;
  const mapped = context.resolve.over({ code, message, nodeId, attempts }).mapping(errorMapping);
  return { writes: fitWrites(program, node, mapped) };
}

export function checkSize<Value extends Json>(value: Value, what: string, limits: Limits): Value {
  const excess = describeExcess(value, limits);
  if (excess)
    throw new StepError('LIMIT_EXCEEDED', `${what} ${excess}.`, { hint: 'Pass less data through this step.' });
  return value;
}

function fitWrites({ language }: Program, node: PlannedNode, writes: JsonObject): JsonObject | undefined {
  if (Object.keys(writes).length === 0) return undefined;
  return mapValues(writes, (value, name) => {
    const field = fieldIn(node.graph, name);
    const reducer = language.reducers.get(field.reducer ?? 'replace');
    const fitting = (json: Json) => checkSize(json, `The value for \`${name}\``, language.limits);
    const target = { ...(reducer?.updateField?.(field, value) ?? field), sensitive: field.sensitive };
    if (reducer && value === null) return null;
    try {
      // Again afterwards, since JSON text may have become a deep object.
      return fitting(coerce(fitting(value), target, name));
    } catch (error) {
      throw error instanceof FieldMismatch ? unwritable(node, error) : error;
    }
  });
}

function unwritable({ id, spec }: PlannedNode, { code, field, value, expected }: FieldMismatch): StatedError {
  const byModel = spec.effect === 'model';
  const source = byModel ? 'the model answered' : 'the value is';
  const message = `Step "${id}" could not write \`${field}\`: ${source} ${show(value)}, and the field allows ${expected}.`;
  const hint = byModel
    ? 'Ask for such an answer in the prompt, or add an `errorNext`.'
    : 'Map a value that fits, change the field in `stateSchema`, or add an `errorNext`.';
  return new StatedError({ code, message, hint, nodeId: id }, byModel);
}
