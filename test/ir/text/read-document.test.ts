import { expect, test } from 'vitest';
import { defaultLimits as limits } from '../../../src/base/limits.js';
import { readDocument } from '../../../src/ir/text/read-document.js';

test.for([
  ['\uFEFF{\r\n\t"a": "x: \\"y\\\\",\r\n\t"b": [1.5, null]\r\n}', { a: 'x: "y\\', b: [1.5, null] }],
  ['\uFEFFa: 1\r\nb: |\r\n  two\r\n  lines\r\n', { a: 1, b: 'two\nlines\n' }],
  ['{ a: b, c: [d] }', { a: 'b', c: ['d'] }],
  ['a: &shared { b: 1 }\nc: *shared', { a: { b: 1 }, c: { b: 1 } }],
  [
    'version: 1.0\non: no\nday: 2030-01-31\nzip: 01234\n1.10: x',
    { version: 1, on: 'no', day: '2030-01-31', zip: '01234', '1.10': 'x' },
  ],
  ['__proto__: { a: 1 }', JSON.parse('{"__proto__": {"a": 1}}')],
  ['a:\r  b: 1\r  c: |\r    two\r    lines\r', { a: { b: 1, c: 'two\nlines\n' } }],
  ['phone: +4930123456\nstep: +5', { phone: '+4930123456', step: 5 }],
  [
    'a: &a { x: 1, y: 1 }\nb: &b { y: 2, z: 2 }\nc: { x: 3, <<: [*a, *b] }\nd:\n  <<: *b\n  z: 4',
    { a: { x: 1, y: 1 }, b: { y: 2, z: 2 }, c: { x: 3, y: 1, z: 2 }, d: { z: 4, y: 2 } },
  ],
  ['{"<<": {"a": {"a": ":"}, "b": [{"a": 1}, {"a": 2}]}}', { '<<': { a: { a: ':' }, b: [{ a: 1 }, { a: 2 }] } }],
  ["{'a': 'b', 'c': True,}", { a: 'b', c: true }],
  [
    'a: b # 1\nc: d #why\ne: # none\nf: “g” or “h”\ni: "“j” #1"\nk:\n#l: 1',
    { a: 'b', c: 'd', e: null, f: '“g” or “h”', i: '“j” #1', k: null },
  ],
  ['bundleVersion: 1\na: “b”\nc: \u3000d', { bundleVersion: 1, a: '“b”', c: '\u3000d' }],
  ['app: { mode: chat }\na: “b”', { app: { mode: 'chat' }, a: '“b”' }],
])('%j is read', ([text, expected]) => {
  expect(JSON.stringify(readDocument(text, limits).value)).toBe(JSON.stringify(expected));
});

test.for([
  ['{\n  "a": 1,\n  "\\u0061": 2\n}', 'line 3, column 3: the key "a" is there twice'],
  ['a:\n  b: 1\n  b: 1', 'line 3, column 3: the key "b" is there twice'],
  ['{"a": {"id": 9007199254740993}}', 'line 1, column 14: `a.id` is a number that cannot be held exactly'],
  ['a: [.inf]', 'line 1, column 5: `a[0]`'],
  ['{"a": 1\n "b":2}', 'line 1, column 7: this is not JSON'],
  ['{"a": 1, // why\n "b": 2}', 'line 1, column 10: this is not JSON'],
  ['// Refunds\n{\n  "a": 1\n}', 'line 1, column 1: // starts a comment in neither'],
  ['a: 1\n// why\nb: 2', 'line 2, column 1: // starts a comment in neither'],
  ['/* Refunds */\n{ "a": 1 }', 'line 1, column 1: /* starts a comment in neither'],
  ['```json\n{\n  "a": 1\n}\n```\n', 'line 1, column 1: this is a Markdown code fence'],
  ['Here it is:\n\n```yaml\na: 1\n```\n', 'line 3, column 1: this is a Markdown code fence'],
  ['source: |\n  // why\n  ```\ntitle: {{ name }}', 'needs quotes'],
  ['{"a": }', 'this is not JSON'],
  ['{"a": [1, 2', 'line 1, column 12'],
  ['when: !isEmpty($.a)', 'needs quotes'],
  ['when: ! $.a', 'needs quotes'],
  ['title: {{ name }}', 'needs quotes'],
  ['a: &self [*self]', 'names no earlier anchor'],
  ['a: 1\n---\nb: 2', 'line 2, column 1: a second document'],
  ['# nothing', 'empty'],
  ['[{ /* why */ "a": 1 }]', 'line 1, column 4: this is not JSON'],
  ["{'a': 'two\\nlines'}", 'line 1, column 7: this is not JSON, and within single quotes'],
  ["{'a': None}", 'line 1, column 7: this is not JSON'],
  ['{“a”: “b”}', 'line 1, column 2: these quotes are curly'],
  ['{\n  “a”: “b: c”\n}', 'these quotes are curly'],
  ['orderId: “A-1001”', 'line 1, column 10: these quotes are curly'],
  ['a:\n\u00A0\u00A0b: 1', 'line 2, column 1: this is a no-break or wide space'],
  ['a:\u00A01\nb: 2', 'line 1, column 3: this is a no-break or wide space'],
  ['a: 1\nb：2\nc: 3', 'line 2, column 2: this colon is a full-width one'],
  ['a:\n\tb: 1', 'line 2, column 1: this line is indented with a tab'],
  ['title: Order #12 is late', 'line 1, column 14: YAML drops this as a comment'],
  ['title: Order #{{id}}', 'line 1, column 14: YAML drops this as a comment'],
  ['app: slack\nchannel: #sales', 'line 2, column 10: YAML drops this as a comment'],
  ['channel: #sales\nb: 1', 'line 1, column 10: YAML drops this as a comment'],
  ['a: { title: Hello, world }', 'line 1, column 20: the key "world" has no value. Within { }'],
  ['a: { total: 1,234 }', 'the key "234" has no value'],
])('%j is refused: %s', ([text, cause]) => {
  expect(() => readDocument(text, limits)).toThrow(
    expect.objectContaining({ code: 'IR_INVALID', message: expect.stringContaining(cause) }),
  );
});

const lists = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const aliases = (count, width) =>
  Array.from(
    { length: count },
    (_, n) =>
      `a${n}: &a${n} [${Array(width)
        .fill(n ? `*a${n - 1}` : 'x')
        .join(', ')}]`,
  ).join('\n');

test.for([
  ['too many bytes', `a: ${'中'.repeat(limits.irBytes / 3)}`, 'WEFT_LIMIT_IR_BYTES'],
  ['one level too many', lists(limits.jsonDepth + 1), 'nested deeper'],
  ['endless brackets', lists(200_000), 'nested deeper'],
  ['endless dashes', '- '.repeat(200_000), 'nested deeper'],
  ['aliases that multiply', aliases(30, 9), 'aliases expand'],
  ['aliases that nest', aliases(300, 1), 'nested deeper'],
])('a document with %s is refused', ([, text, cause]) => {
  expect(() => readDocument(text, limits)).toThrow(
    expect.objectContaining({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining(cause) }),
  );
});

test('a document as deep as the limit is read and located', () => {
  const text = `${'['.repeat(limits.jsonDepth)}x${']'.repeat(limits.jsonDepth)}`;
  expect(readDocument(text, limits).locate('/0'.repeat(limits.jsonDepth))).toEqual({ line: 1, column: 101 });
});

test('JSON that is too much to read as YAML is read, and only has no positions', () => {
  for (const tight of [{ yamlTokens: 5 }, { irBytes: 5, jsonLimit: 'requestBytes' }]) {
    const { value, locate } = readDocument('{"a": [1, 2, 3]}', { ...limits, ...tight });
    expect([value, locate('/a/1')]).toEqual([{ a: [1, 2, 3] }, undefined]);
  }
});

const json = '\uFEFF{\r\n  "nodes": [\r\n    { "id": "a" },\r\n    { "a/b~": 1 }\r\n  ]\r\n}';
const yaml = '# a comment\nnodes:\n  - id: a\n  - a/b~: 1\n';

test.for([
  ['', [1, 1], [2, 1]],
  ['/nodes', [2, 3], [2, 1]],
  ['/nodes/1/a~1b~0', [4, 7], [4, 5]],
  ['/nodes/0/next/2', [3, 5], [3, 5]],
  ['/nodes/length', [2, 3], [2, 1]],
])('%j is located, or else its nearest ancestor', ([pointer, ...expected]) => {
  const found = [json, yaml].map((text) => readDocument(text, limits).locate(pointer));
  expect(found.map(({ line, column }) => [line, column])).toEqual(expected);
});
