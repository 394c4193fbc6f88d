import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultLimits } from '../../src/base/limits.js';
import { OPERATORS, printCondition } from '../../src/console/inspector/conditions/condition.js';
import { readOperand, showOperand } from '../../src/console/inspector/conditions/operand-text.js';
import { parseCondition } from '../../src/console/inspector/conditions/parse-condition.js';
import { pathOf } from '../../src/console/inspector/fields/paths.js';
import { parseExpression } from '../../src/ir/values/expression-syntax.js';
import { evaluateExpression } from '../../src/ir/values/expression.js';

const NAMES = ['a', 'F', '风险', 'unit price', "it's", 'x && y', '__proto__'];
const text = fc.oneof(
  fc.constantFrom('', '1', 'true', 'null', '$.a', "'a'", '$&', 'F == V', '_0', '\\', '\n', '‘a’'),
  fc.string({ maxLength: 4 }),
);
const constant = fc.oneof(text, fc.integer({ min: -2, max: 2 }), fc.constantFrom(0.5, 1e-7, true, false, null));
const path = fc.constantFrom(...NAMES).map((name) => pathOf([name]));
const operand = fc.oneof(fc.record({ path }), fc.record({ constant }));
const rule = fc.record({ field: path, operator: fc.constantFrom(...Object.keys(OPERATORS)), value: operand });
const groupOf = (item) =>
  fc.record({ join: fc.constantFrom('&&', '||'), items: fc.array(item, { minLength: 1, maxLength: 3 }) });
const group = groupOf(fc.oneof(rule, groupOf(fc.oneof(rule, groupOf(rule)))));
const state = fc.dictionary(fc.constantFrom(...NAMES), constant);

function outcome(source, root) {
  try {
    return evaluateExpression(source, { root, limits: defaultLimits });
  } catch (error) {
    return error.code;
  }
}

/** What the rules say, with each constant handed over as data and each group worked out here. */
function meaning(item, root) {
  if (item.join) {
    const goesOn = item.join === '&&';
    for (const inner of item.items) {
      const found = meaning(inner, root);
      if (found !== goesOn) return found;
    }
    return goesOn;
  }
  const operands = { F: item.field, V: item.value.path ?? '$.given' };
  const source = item.operator.replace(/[FV]/g, (part) => operands[part]);
  return outcome(`${source} && true`, { ...root, given: item.value.constant ?? null });
}

test('the server takes printed rules to mean what they say, and they are read back as the same', () => {
  const property = fc.property(group, state, (rules, root) => {
    const source = printCondition(rules);
    const again = printCondition(parseCondition(source));

    expect(() => parseExpression(source, defaultLimits)).not.toThrow();
    expect(outcome(`(${source}) && true`, root)).toBe(meaning(rules, root));
    expect(outcome(again, root)).toEqual(outcome(source, root));
    expect(printCondition(parseCondition(again))).toBe(again);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('whatever text is shown as rules is valid, and keeps its meaning when it is printed', () => {
  const pieces = `$.a $.F 1 -1 .5 "a" '\\u0041' '\\q' true _0 == === < ! && || ( ) , + contains( isEmpty( len(`.split(
    ' ',
  );
  const edit = fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ...pieces));
  let shown = 0;
  const property = fc.property(groupOf(rule), edit, state, (rules, [at, removed, piece], root) => {
    const words = printCondition(rules).split(/ (?=[=!<>&|]+ )|(?<= [=!<>&|]+|,) /);
    const source = words.toSpliced(at % (words.length + 1), removed, piece).join(' ');
    const parsed = source.trim() && parseCondition(source);
    if (!parsed) return;
    shown++;
    expect(() => parseExpression(source, defaultLimits)).not.toThrow();
    expect(outcome(printCondition(parsed), root)).toEqual(outcome(source, root));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(shown).toBeGreaterThan(50);
});

test.each([
  'len($.items) > 0',
  '$.a + 1 > 2',
  '1 < $.a',
  '!($.a == 1)',
  '!$.a == true',
  '$.a == 1 == true',
  '$.a ? true : false',
  '$.items[?@.x > 1] == null',
  "contains($.a 'x')",
  "contains($.a, 'x',)",
  '$.a == 9007199254740993',
  '$.a == ‘x’',
  '$.a = 1',
  '$.a &&',
  '$.a && ($.b || ($.c && ($.d || $.e)))',
])('%s is left as text', (source) => {
  expect(parseCondition(source)).toBeUndefined();
});

test("a rule's value is shown as text that is read back as the same value", () => {
  fc.assert(
    fc.property(operand, (value) => {
      expect(readOperand(showOperand(value, false), false)).toEqual({ ...value });
    }),
    { seed: 1, numRuns: 300 },
  );
  expect([readOperand('007', true), readOperand('007', false)]).toEqual([{ constant: '007' }, { constant: 7 }]);
});
