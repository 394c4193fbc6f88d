import { expect, test } from 'vitest';
import { coerce } from '../../../src/ir/values/coerce.js';
import { failureOf, nested } from './evaluating.js';

const risk = { type: 'string', enum: ['low', 'medium', 'high'] };
const lines = {
  type: 'array',
  items: {
    type: 'object',
    properties: { amount: { type: 'number', required: true }, unit: { type: 'string', default: 'kg' } },
  },
};
const file = { id: 'file_1', name: 'a.txt', mediaType: 'text/plain', size: 3 };
const fieldOf = (field) => (typeof field === 'string' ? { type: field } : field);

test.for([
  ['85', 'number', 85],
  [' 85\n', 'integer', 85],
  ['－８５．５', 'number', -85.5],
  ['1.50e2', 'integer', 150],
  ['9007199254740991', 'integer', 9007199254740991],
  ['9007199254740993', 'string', '9007199254740993'],
  [0.5, 'string', '0.5'],
  [false, 'string', 'false'],
  [' FALSE\n', 'boolean', false],
  ['[1, "a"]', 'array', [1, 'a']],
  ['[1234567890123456789, 1234567890.123456789, 1.50]', 'array', ['1234567890123456789', '1234567890.123456789', 1.5]],
  ['85', 'any', '85'],
  [null, risk, null],
  ['Low\n', risk, 'low'],
  ['A', { type: 'string', enum: ['a', 'A'] }, 'A'],
  ['2', { type: 'integer', enum: [1, 2] }, 2],
  ['😀😀', { type: 'string', maxLength: 2 }, '😀😀'],
  ['5', { type: 'number', minimum: 5, maximum: 5 }, 5],
  ['[{"amount": "2", "extra": 1}]', lines, [{ amount: 2, extra: 1, unit: 'kg' }]],
  [file, 'file', file],
])('%j as %j becomes %j', ([value, field, expected]) => {
  expect(coerce(value, fieldOf(field), 'x')).toEqual(expected);
});

test.for([
  ...['85abc', '', ' ', '1,234', '0x10', 'NaN', 'Infinity', '5²', true, [1]].map((value) => [
    value,
    'number',
    'a number',
  ]),
  ['1e400', 'number', 'a number'],
  ['1e-400', 'number', 'a number'],
  ['0.1234567890123456789', 'number', 'a number short enough to hold exactly'],
  ['9007199254740993', 'integer', 'an integer short enough to hold exactly'],
  [2 ** 53, 'number', 'a number short enough to hold exactly'],
  [2 ** 53, 'string', 'text'],
  [1.5, 'integer', 'an integer'],
  [1, 'boolean', 'true or false'],
  [{}, 'string', 'text'],
  ['[]', 'object', 'an object'],
  ['null', 'object', 'an object'],
  ['a', 'array', 'a list'],
  ...['Low.', '**low**', 'lo'].map((value) => [value, risk, 'low, medium or high']),
  ['AB', { type: 'string', enum: ['ab', 'Ab'] }, 'ab or Ab'],
  [null, { type: 'string', required: true }, 'text'],
  [0, { type: 'integer', minimum: 1 }, 'an integer of at least 1'],
  ['11', { type: 'number', minimum: 0, maximum: 10 }, 'a number from 0 to 10'],
  ['abc', { type: 'string', maxLength: 2 }, 'text of at most 2 characters'],
  [[1, 2, 3], { type: 'array', maxLength: 2 }, 'a list of at most 2 items'],
])('%j as %j fails, since the field allows %s', ([value, field, expected]) => {
  const failure = failureOf(() => coerce(value, fieldOf(field), 'x'));
  expect(failure).toMatchObject({ code: 'TYPE_MISMATCH', field: 'x', value, expected });
});

test('a mismatch names the part of the field, the value and what is allowed', () => {
  expect(failureOf(() => coerce([{ amount: 1 }, { amount: 'a lot' }], lines, 'items')).message).toBe(
    '`items[1].amount` cannot hold "a lot": the field allows a number.',
  );
  expect(failureOf(() => coerce([{}], lines, 'items')).message).toContain('`items[0].amount` is required');
  expect(failureOf(() => coerce({ id: 'file_1' }, { type: 'file' }, 'scan')).field).toBe('scan.name');
});

test('a message stays short whatever the value', () => {
  for (const value of ['x'.repeat(1e6), Array(1e5).fill(1), nested(50_000)]) {
    expect(failureOf(() => coerce(value, { type: 'number' }, 'x')).message.length).toBeLessThan(200);
  }
});

test.for([
  ['itself', 's3cret', { type: 'number', sensitive: true }],
  ['its parent', [{ amount: 's3cret' }], { ...lines, sensitive: true }],
  ['its child', '{"pin": "s3cret"', { type: 'object', properties: { pin: { type: 'string', sensitive: true } } }],
])('a value is left out where %s is sensitive', ([, value, field]) => {
  const failure = failureOf(() => coerce(value, field, 'x'));
  expect(failure.message + JSON.stringify(failure)).not.toContain('s3cret');
});

test('what already fits is returned as the same object', () => {
  const value = [{ amount: 1, unit: 'g' }];
  expect(coerce(value, lines, 'x')).toBe(value);
});

test('properties may be called __proto__ or constructor', () => {
  const properties = JSON.parse('{"__proto__": {"type": "number"}, "constructor": {"type": "string"}}');
  expect(JSON.stringify(coerce('{"__proto__": "1"}', { type: 'object', properties }, 'x'))).toBe('{"__proto__":1}');
});
