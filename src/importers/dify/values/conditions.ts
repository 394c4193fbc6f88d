import { z } from 'zod';
import { own } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { exactNumber } from '../../../ir/values/numbers.js';
import { checkPredicate } from '../../../ir/values/typing.js';
import { Untranslatable, json, list, part, selector, text, textOf } from '../shapes.js';
import type { Step, Variable } from '../step.js';
import { type ItemTest, ORDERINGS, cannotTest, filterOf, itemTestSchema } from './filters.js';
import { operandOf, quoted } from './syntax.js';
import { isConstant, soleSelector, textOperandOf } from './text.js';
import { FILES, bareType, constantFor } from './types.js';

export const conditionsSchema = list(
  z.object({
    variable_selector: selector,
    comparison_operator: text,
    value: json,
    sub_variable_condition: part({ logical_operator: text, conditions: list(itemTestSchema) }),
  }),
);
type Condition = z.output<typeof conditionsSchema>[number];

const TEXT_TESTS: Record<string, string> = { contains: 'contains', 'start with': 'startsWith', 'end with': 'endsWith' };
const NEGATIONS: Record<string, string> = { 'not contains': 'contains', 'not in': 'in', 'not empty': 'empty' };
const NULL_TESTS: Record<string, string> = {
  null: '==',
  'is null': '==',
  'not exists': '==',
  'not null': '!=',
  'is not null': '!=',
  exists: '!=',
};

export function predicateOf(step: Step, conditions: Condition[], logic: string): string {
  return joinTests(
    conditions.map((condition) => testOf(step, condition)),
    logic,
  );
}

function joinTests(tests: string[], logic: string): string {
  if (logic === 'or') return tests.join(' || ') || 'false';
  return tests.map((test) => (tests.length > 1 && test.includes(' || ') ? `(${test})` : test)).join(' && ') || 'true';
}

function testOf(step: Step, condition: Condition): string {
  const { variable_selector: subject, comparison_operator: operator, value } = condition;
  const file = subject.length > 2 ? step.read(subject.slice(0, -1)) : undefined;
  const key = subject.at(-1) ?? '';
  if (file?.type.type === 'file' && (key === 'type' || key === 'extension')) {
    // A filter on the state's own fields, of which only this file can have its id.
    const test = filterOf(file.type, { key, comparison_operator: operator, value }, needsConstants);
    return `len($[?@.id == ${operandOf(file)}.id && ${test}]) > 0`;
  }

  const variable = step.read(subject);
  if (variable?.type.items?.type === 'file' && ['contains', 'not contains', 'all of'].includes(operator)) {
    const { conditions, logical_operator: logic } = condition.sub_variable_condition;
    return joinTests(
      conditions.map((test) => filesTest(variable, test)),
      logic,
    );
  }
  const test = compare(step, variable, condition);
  const [field = '', ...within] = variable?.keys ?? [];
  const fields = variable && within.length === 0 && field !== 'sys' ? { [field]: bareType(variable.type) } : {};
  if (checkPredicate(test, fields, step.draft.limits).length > 0) throw cannotTest(operator, 'a value of that type');
  return test;
}

/** Dify asks whether any file passes a test, or for a negative one whether all do. */
function filesTest(files: Variable, test: ItemTest): string {
  const filter = filterOf(FILES.items ?? FILES, test, needsConstants);
  return test.comparison_operator.includes('not')
    ? `len(${operandOf(files)}[?!(${filter})]) == 0`
    : `len(${operandOf(files)}[?${filter}]) > 0`;
}

function needsConstants(): never {
  throw new Untranslatable("it compares a file's attribute with a variable");
}

function compare(step: Step, variable: Variable | undefined, condition: Condition): string {
  const { comparison_operator: operator, value } = condition;
  const subject = operandOf(variable);
  const type = variable?.type ?? { type: 'any' };
  const operandFor = (field: Field, given = value) => expected(step, field, given);
  const negated = own(NEGATIONS, operator);
  if (negated) {
    const test = compare(step, variable, { ...condition, comparison_operator: negated });
    return test.includes(' || ') ? `!(${test})` : `!${test}`;
  }
  if (own(NULL_TESTS, operator)) return `${subject} ${own(NULL_TESTS, operator)} null`;
  if (own(ORDERINGS, operator)) return `${subject} ${own(ORDERINGS, operator)} ${operandFor({ type: 'number' })}`;
  if (own(TEXT_TESTS, operator)) return `${own(TEXT_TESTS, operator)}(${subject}, ${operandFor(type.items ?? type)})`;

  const choices = [value ?? []].flat();
  // The check refuses a comparison with what is not among a field's choices. Dify lets it be false.
  const isStray = type.enum && [value].flat().some((choice) => !type.enum?.includes(choice));
  const compared = isStray ? `string(${subject})` : subject;
  const numeric: Field = type.type === 'boolean' ? type : { type: 'number' };
  switch (operator) {
    case 'empty':
      if (type.type === 'any') return `isEmpty(${subject}) || ${subject} == false || string(${subject}) == '0'`;
      if (type.type === 'number') return `isEmpty(${subject}) || ${subject} == 0`;
      return type.type === 'boolean' ? `isEmpty(${subject}) || !${subject}` : `isEmpty(${subject})`;
    case 'is':
    case '=':
      return `${compared} == ${operandFor(operator === 'is' ? type : numeric)}`;
    // In Dify, nothing is unequal to a variable with no value.
    case 'is not':
    case '≠':
    case '!=':
      return `${subject} != null && ${compared} != ${operandFor(operator === 'is not' ? type : numeric)}`;
    case 'in':
      return `contains([${choices.map((choice) => operandFor(type, choice)).join(', ')}], ${compared})`;
    case 'all of':
      return joinTests(
        choices.map((choice) => `contains(${subject}, ${operandFor(type.items ?? type, choice)})`),
        'and',
      );
    default:
      throw cannotTest(operator, 'a value');
  }
}

function expected(step: Step, field: Field, value: Condition['value']): string {
  if (typeof value === 'boolean') return String(value);
  const source = textOf(value);
  if (field.type !== 'boolean' && field.type !== 'number' && field.type !== 'integer')
    return textOperandOf(step, source);
  const named = soleSelector(source.trim());
  if (named) return operandOf(step.read(named));
  if (!isConstant(source)) return textOperandOf(step, source);
  if (field.type !== 'boolean') return String(exactNumber(source) ?? quoted(source));
  return JSON.stringify(/^[01]$/.test(source) ? source === '1' : constantFor({ type: 'boolean' }, source));
}
