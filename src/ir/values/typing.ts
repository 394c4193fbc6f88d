import { type Json, mapValues, own } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import type { Field, FieldType, Fields } from '../field.js';
import { Room } from '../findings.js';
import type { ValueProblem } from './analyse.js';
import { FieldMismatch, coerce, describeField, propertiesOf } from './coerce.js';
import { type Expression, parseExpression } from './expression-syntax.js';
import { type Typing, describe, inferType, mayBe, suggestChoice } from './infer.js';
import { parsePath } from './path-syntax.js';
import { InvalidSyntax, MAX_NESTING } from './syntax.js';
import { formOf } from './value-syntax.js';
import { show } from './wording.js';

// These checks report only what can never work. Syntax is left to analyse.ts, so that nothing is reported twice.

/** The types that some value of each type can be coerced to. Text can hold any of them. */
const COERCES_TO: Partial<Record<FieldType, FieldType[]>> = {
  number: ['number', 'integer', 'string'],
  integer: ['number', 'integer', 'string'],
  boolean: ['boolean', 'string'],
  array: ['array'],
  object: ['object', 'file'],
  file: ['object', 'file'],
};

/** `root` holds the known fields. `target` is the field that the value is written to, if any. */
export function checkValueType(source: Json, root: Fields, target: Field | undefined, limits: Limits): ValueProblem[] {
  const problems: ValueProblem[] = [];
  const room = new Room();
  let counted = 0;

  function visit(value: Json, field: Field | undefined, at: PropertyKey[]): void {
    for (const { message } of problems.slice(counted)) room.take(message.length);
    counted = problems.length;
    if (at.length > MAX_NESTING || room.isFull) return;
    const typing = typingAt(at, root, problems);
    unlessInvalid(() => {
      const form = formOf(value);
      if (form.kind === 'literal') checkLiteral(form.value, field, typing);
      if (form.kind === 'path') checkWrite({ kind: 'path', path: parsePath(form.source, limits) }, field, typing);
      if (form.kind === 'expression') {
        checkWrite(parseExpression(form.source, limits), field, typingAt([...at, '$expr'], root, problems));
      }
      if (form.kind === 'list') {
        checkType({ type: 'array' }, 'a list', field, typing);
        form.items.forEach((item, index) => visit(item, field?.items, [...at, index]));
      }
      if (form.kind === 'object') {
        checkType({ type: 'object' }, 'an object', field, typing);
        const properties = (field && propertiesOf(field)) ?? {};
        for (const [key, member] of Object.entries(form.members)) visit(member, own(properties, key), [...at, key]);
        for (const [key, property] of Object.entries(properties)) {
          if (!property.required || property.default !== undefined || Object.hasOwn(form.members, key)) continue;
          typing.report(`The object lacks ${show(key)}, which the field requires.`, `Add ${show(key)} to it.`);
        }
      }
    });
  }

  // What a write to such a field has to fit is for its reducer to say.
  visit(source, (target?.reducer ?? 'replace') === 'replace' ? target : undefined, []);
  return problems;
}

export function checkPredicate(source: string, root: Fields, limits: Limits): ValueProblem[] {
  const problems: ValueProblem[] = [];
  const typing = typingAt([], root, problems);
  unlessInvalid(() => {
    const whole = parseExpression(source, limits);
    inferType(whole, typing);
    const outcome = outcomesOf(whole, typing).find(
      ({ expression, type }) => !mayBe(type, 'boolean') || (expression.kind === 'literal' && expression.value === null),
    );
    if (!outcome) return;
    typing.report(
      `A condition has to give true or false, and this one gives ${describe(outcome)}.`,
      "Compare the value, as in $.count > 0 or $.risk == 'low', or test it with isEmpty.",
    );
  });
  return problems;
}

/** The field that a value names, if it is a path to a declared one, and otherwise `any`. */
export function declaredTypeOf(source: Json, root: Fields, limits: Limits): Field {
  let type: Field = { type: 'any' };
  unlessInvalid(() => {
    const form = formOf(source);
    if (form.kind !== 'path') return;
    type = inferType({ kind: 'path', path: parsePath(form.source, limits) }, typingAt([], root, []));
  });
  return type;
}

/** As much as the declarations in `root` tell of what a value of any form gives. */
export function typeOfValue(source: Json, root: Fields, limits: Limits): Field {
  let type: Field = { type: 'any' };
  unlessInvalid(() => {
    const form = formOf(source);
    if (form.kind === 'path') type = declaredTypeOf(source, root, limits);
    if (form.kind === 'expression') type = inferType(parseExpression(form.source, limits), typingAt([], root, []));
    if (form.kind === 'template') type = { type: 'string' };
    if (form.kind === 'list') type = { type: 'array' };
    if (form.kind === 'object') {
      type = { type: 'object', properties: mapValues(form.members, (member) => typeOfValue(member, root, limits)) };
    }
    if (form.kind === 'literal' && form.value !== null) {
      type = { type: Array.isArray(form.value) ? 'array' : (typeof form.value as FieldType) };
    }
  });
  return type;
}

function typingAt(at: PropertyKey[], root: Fields, problems: ValueProblem[]): Typing {
  return {
    root: { type: 'any', properties: root },
    report: (message, hint) => problems.push({ at, code: 'TYPE_MISMATCH', message, hint }),
  };
}

function unlessInvalid(check: () => void): void {
  try {
    check();
  } catch (error) {
    if (!(error instanceof InvalidSyntax)) throw error;
  }
}

/** The parts that may give the whole its value: one that cannot work is a mistake even if the others can. */
function outcomesOf(expression: Expression, typing: Typing): { expression: Expression; type: Field }[] {
  if (expression.kind !== 'conditional') {
    return [{ expression, type: inferType(expression, { ...typing, report: () => undefined }) }];
  }
  return [expression.whenTrue, expression.whenFalse].flatMap((branch) => outcomesOf(branch, typing));
}

function checkWrite(whole: Expression, field: Field | undefined, typing: Typing): void {
  inferType(whole, typing);
  for (const outcome of outcomesOf(whole, typing)) {
    if (outcome.expression.kind === 'literal') checkLiteral(outcome.expression.value, field, typing);
    else checkType(outcome.type, describe(outcome), field, typing);
  }
}

function checkLiteral(value: Json, field: Field | undefined, { report }: Typing): void {
  const mismatch = field && mismatchOf(value, field);
  if (!mismatch) return;
  report(
    `The value ${show(mismatch.value)} never fits: the field allows ${mismatch.expected}.`,
    suggestChoice(mismatch.value, field) ?? `Give it ${mismatch.expected}, or change how the field is declared.`,
  );
}

function checkType(type: Field, described: string, field: Field | undefined, { report }: Typing): void {
  if (!field) return;
  const fits = type.enum
    ? type.enum.some((choice) => !mismatchOf(choice, field))
    : mayBe(field, ...(COERCES_TO[type.type] ?? [field.type]));
  if (fits) return;
  const asText = field.type === 'string' && !field.enum;
  report(
    `The value is ${described}, which never fits: the field allows ${describeField(field)}.`,
    asText
      ? 'Pick the part that is text, or print it as JSON with a template or string(…).'
      : `Give it ${describeField(field)}, or change how the field is declared.`,
  );
}

function mismatchOf(value: Json, field: Field): FieldMismatch | undefined {
  try {
    coerce(value, field, 'value');
    return undefined;
  } catch (error) {
    if (error instanceof FieldMismatch) return error;
    throw error;
  }
}
