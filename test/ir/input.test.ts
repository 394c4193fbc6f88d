import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { defaultLimits } from '../../src/base/limits.js';
import { acceptFields, jsonSchemaOf } from '../../src/ir/input.js';
import { nested } from './values/evaluating.js';

const fields = {
  orderId: { type: 'string', required: true, maxLength: 40 },
  count: { type: 'integer', default: 1, minimum: 1 },
  lines: { type: 'array', maxLength: 2, items: { type: 'object', properties: { amount: { type: 'number' } } } },
  extra: { type: 'any' },
  constructor: { type: 'object' },
};
const accept = (given) => acceptFields(fields, given, 'input', { ...defaultLimits, valueBytes: 10_000 });

test.for([
  [{ orderId: 7 }, { orderId: '7', count: 1 }],
  [
    { orderId: '9007199254740993', count: '3' },
    { orderId: '9007199254740993', count: 3 },
  ],
  [
    { orderId: '{{secret}} $.other \0', count: null },
    { orderId: '{{secret}} $.other \0', count: null },
  ],
])('%j is accepted as %j', ([given, expected]) => {
  expect(accept(given)).toStrictEqual(expected);
});

const rounded = JSON.parse('9007199254740993');

test.for([
  ['a list', [], 'input', 'not a list'],
  ['no input', null, 'input.orderId', '`orderId` is required'],
  ['a mistyped key', { orderID: 'A' }, 'input.orderID', 'Did you mean `orderId`?'],
  ['an unknown key', { orderId: 'A', approved: true }, 'input.approved', 'Use orderId, count'],
  ['an inherited name', JSON.parse('{"__proto__": 1}'), 'input.__proto__', 'not a field'],
  ['a wrong type', { orderId: 'A', lines: [{ amount: 'x' }] }, 'input.lines[0].amount', 'cannot hold "x"'],
  ['a long number for text', { orderId: rounded }, 'input.orderId', 'too large to hold exactly'],
  ['a long number deep inside', { orderId: 'A', extra: { ids: [1, rounded] } }, 'input.extra.ids[1]', '`extra.ids[1]`'],
  ['long digits for an integer', { orderId: 'A', count: '9007199254740993' }, 'input.count', '"9007199254740993"'],
])('%s is refused', ([, given, path, cause]) => {
  expect(() => accept(given)).toThrow(
    expect.objectContaining({ code: 'INPUT_INVALID', path, message: expect.stringContaining(cause) }),
  );
});

test.for([
  ['too large', { extra: 'x'.repeat(10_000) }, 'input.extra'],
  ['too large in all', { extra: 'x'.repeat(6000), lines: ['x'.repeat(6000)] }, 'input'],
  ['too deep', { extra: nested(50_000) }, 'input.extra'],
  ['too deep once parsed', { constructor: JSON.stringify(nested(200)) }, 'input.constructor'],
])('input that is %s is refused', ([, given, path]) => {
  expect(() => accept({ orderId: 'A', ...given })).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED', path }));
});

test.for([
  [{ orderId: 'A', count: 2, lines: [{ amount: 1 }], extra: [] }, true],
  [{}, false],
  [{ orderId: 'A', other: 1 }, false],
  [{ orderId: 'A', count: 0 }, false],
  [{ orderId: 'A', lines: [{}, {}, {}] }, false],
  [{ orderId: 'A', lines: [{ amount: 'x' }] }, false],
])('the JSON Schema judges %j to be %j', ([given, valid]) => {
  expect(new Ajv({ ownProperties: true }).validate(jsonSchemaOf(fields), given)).toBe(valid);
});

test('the JSON Schema keeps a sensitive default to itself', () => {
  const { properties } = jsonSchemaOf({ pin: { type: 'string', sensitive: true, default: '1234' } });
  expect(properties).toEqual({ pin: { type: 'string', writeOnly: true } });
});
