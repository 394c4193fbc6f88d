import { expect, test } from 'vitest';
import { parseJson } from '../../src/base/parse-json.js';

test.for([
  ['{"id": 1234567890123456789}', { id: '1234567890123456789' }],
  ['[9007199254740991, -9007199254740993, 1e400, 1e3]', [9007199254740991, '-9007199254740993', '1e400', 1000]],
  ['0.30000000000000004', 0.30000000000000004],
  [String.raw`["\" 1234567890123456789 \\", 1234567890123456789]`, ['" 1234567890123456789 \\', '1234567890123456789']],
])('%s is read as %j', ([text, expected]) => {
  expect(parseJson(text)).toEqual(expected);
});

test('a key called __proto__ stays a key', () => {
  expect(Object.keys(parseJson('{"__proto__": {"id": 1234567890123456789}}'))).toEqual(['__proto__']);
});

test.for(['', '{1234567890123456789: 1}', '[01234567890123456789]'])('%j is not JSON', (text) => {
  expect(() => parseJson(text)).toThrow(SyntaxError);
});
