import { z } from 'zod';
import type { Json } from '../../../base/json.js';
import { analyseValue } from '../../../ir/values/analyse.js';
import { checkValueType } from '../../../ir/values/typing.js';
import { show } from '../../../ir/values/wording.js';
import { Untranslatable, json, list, readShape, selector, text } from '../shapes.js';
import type { Step, Translator, Variable } from '../step.js';
import { firstOf, liquidOf, literal, operandOf, pathOf } from '../values/syntax.js';
import { NUMBER, bareType, constantFor, zeroOf } from '../values/types.js';

const itemSchema = z.object({ variable_selector: selector, operation: text, input_type: text, value: json });
const firstVersion = z.object({
  assigned_variable_selector: selector,
  write_mode: text,
  input_variable_selector: json,
});
type Item = z.output<typeof itemSchema>;

/** Dify applies the items in turn, while an `assign` reads all before it writes any. So it may take several. */
export const assigner: Translator = (step) => {
  const batches = [new Map<string, Json>()];
  for (const item of itemsOf(step)) {
    const target = step.read(item.variable_selector);
    const [field = '', ...within] = target?.keys ?? [];
    if (!target || within.length > 0 || target.constant !== undefined) {
      throw new Untranslatable('it assigns to something that is no conversation or loop variable');
    }
    const value = assigned(step, target, item);
    const touched = [field, ...analyseValue(value, step.draft.limits).reads.map((read) => read.field ?? '')];
    if (touched.some((name) => batches.at(-1)?.has(name))) batches.push(new Map());
    batches.at(-1)?.set(field, value);
  }
  return batches.map((set, index) => ({
    id: index === 0 ? step.id : step.idFor('then'),
    type: 'assign',
    set: Object.fromEntries(set),
  }));
};

function itemsOf({ block: { data } }: Step): Item[] {
  if (!('assigned_variable_selector' in data) || 'items' in data) return readShape(list(itemSchema), data.items);
  const old = readShape(firstVersion, data);
  const value = old.input_variable_selector;
  return [
    { variable_selector: old.assigned_variable_selector, operation: old.write_mode, input_type: 'variable', value },
  ];
}

function assigned(step: Step, target: Variable, { operation, input_type: from, value }: Item): Json {
  const current = operandOf(target);
  const isList = target.type.type === 'array';
  if (operation === 'clear') return zeroOf(target.type);
  if (operation === 'remove-first' && isList) return `${current}[1:]`;
  if (operation === 'remove-last' && isList) return `${current}[:-1]`;

  // Dify skips an item whose variable has no value.
  const isConstant = from === 'constant' || operation === 'set';
  const source = isConstant ? undefined : step.read(readShape(selector, value));
  if (/^[-+*/]=$/.test(operation) && target.type.type === 'number') {
    const neutral = /[-+]/.test(operation) ? 0 : 1;
    if (source) requireFit(step, source, { ...target, type: NUMBER });
    const operand = isConstant
      ? JSON.stringify(constantFor(NUMBER, value))
      : `number(coalesce(${operandOf(source)}, ${neutral}))`;
    return { $expr: `${current} ${operation.charAt(0)} ${operand}` };
  }
  if ((operation === 'append' || operation === 'extend') && isList) {
    if (!isConstant) return `{{ ${liquidOf(target)} | concat: ${liquidOf(source)} | json }}`;
    const added =
      operation === 'append'
        ? [constantFor(target.type.items ?? { type: 'any' }, value)]
        : constantFor(target.type, value);
    const field = step.scratch('added', { type: 'array', default: added });
    return `{{ ${liquidOf(target)} | concat: ${liquidOf({ keys: [field] })} | json }}`;
  }
  if (operation !== 'over-write' && operation !== 'set') {
    throw new Untranslatable(`Weft cannot apply ${show(operation)} to a variable of that type`);
  }
  if (isConstant) return literal(constantFor(bareType(target.type), value));
  if (source) requireFit(step, source, target);
  return source?.keys[0] === 'sys' ? pathOf(source) : firstOf([operandOf(source), current]);
}

export function requireFit(step: Step, source: Variable, target: Variable): void {
  const problems = checkValueType(
    '$.source',
    { source: bareType(source.type) },
    bareType(target.type),
    step.draft.limits,
  );
  if (problems.length > 0) throw new Untranslatable('it gives a variable a value of another type');
}
