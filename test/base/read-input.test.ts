import { expect, test } from 'vitest';
import { readJsonBody } from '../../src/api/read-body.js';
import { defaultLimits } from '../../src/base/limits.js';
import { acceptFields } from '../../src/ir/input.js';
import { readInput } from '../../src/base/read-input.js';

test('keys may repeat in other objects, and within text', () => {
  const input = { a: { a: '"a": {\\', b: [{ a: 1 }, { a: 2 }] }, b: '}' };

  expect(readInput(`\uFEFF${JSON.stringify(input)}`, 'It')).toEqual(input);
});

test.for([
  ['{"amount": 1, "items": [{}], "amount": 2}', 'It has the key "amount" twice'],
  ['{"items": [{"a": 1, "\\u0061" : 2}]}', 'It has the key "a" twice'],
  ['{“amount”: 1}', 'straight double quotes'],
])('%s is refused', ([text, cause]) => {
  expect(() => readInput(text, 'It')).toThrow(cause);
});

test('a body may be marked as UTF-16, and no other encoding is guessed', () => {
  expect(readJsonBody(Buffer.from('\uFEFF{"name": "Zoë"}', 'utf16le'))).toEqual({ name: 'Zoë' });
  expect(() => readJsonBody(Buffer.from('{"name": "Zoë"}', 'latin1'))).toThrow('not text in UTF-8');
});

const accept = (type, value) => acceptFields({ value: { type } }, { value }, 'input', defaultLimits).value;

test.for([
  ['number', ' 1234.50 ', 1234.5],
  ['number', '１２', 12],
  ['integer', '007', 7],
  ['boolean', 'TRUE', true],
])('a field of the type %s takes %j', ([type, typed, value]) => {
  expect(accept(type, typed)).toBe(value);
});

test.for(['1,234', '12,5', '1 234', '$5', '15%', '(5)'])(
  '%j is refused as a number, with how to write one',
  (typed) => {
    expect(() => accept('number', typed)).toThrow('Write it like 1234.5');
  },
);
