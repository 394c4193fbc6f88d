import { expect, test } from 'vitest';
import { readJsonBody } from '../../src/api/read-body.js';
import { defaultLimits } from '../../src/base/limits.js';
import { acceptFields } from '../../src/ir/input.js';
import { readInput } from '../../src/base/read-input.js';

test('keys may repeat in other objects, and within text', () => {
  const input = { a: { a: '"a": {\\', b: [{ a: 1 }, { a: 2 }] }, b: '}' };

  expect(readInput(`\uFEFF${JSON.stringify(input)}`, 'It', defaultLimits)).toEqual(input);
});

test.for([
  ['{"amount": 1, "items": [{}], "amount": 2}', 'It has the key "amount" twice'],
  ['{"items": [{"a": 1, "\\u0061" : 2}]}', 'It has the key "a" twice'],
  ['{“amount”: 1}', 'straight double quotes'],
])('%s is refused', ([text, cause]) => {
  expect(() => readInput(text, 'It', defaultLimits)).toThrow(cause);
});

test('text that is far too deep is refused before it is parsed', () => {
  const unfinished = `["\\\\", ${'[1e3, true, {"a": '.repeat(100)}`;

  expect(() => readInput(unfinished, 'It', defaultLimits)).toThrow('WEFT_LIMIT_JSON_DEPTH');
});

test('brackets within text, side by side or past a mistake are not depth', () => {
  const input = [`"${'['.repeat(200)}`, ...Array(200).fill([{}])];

  expect(readInput(JSON.stringify(input), 'It', defaultLimits)).toEqual(input);
  expect(() => readInput('[0m'.repeat(200), 'It', defaultLimits)).toThrow('is not JSON');
});

test('a body may be marked as UTF-16, and no other encoding is guessed', () => {
  expect(readJsonBody(Buffer.from('\uFEFF{"name": "Zoë"}', 'utf16le'), defaultLimits)).toEqual({ name: 'Zoë' });
  expect(() => readJsonBody(Buffer.from('{"name": "Zoë"}', 'latin1'), defaultLimits)).toThrow('not text in UTF-8');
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
