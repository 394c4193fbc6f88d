import { expect, test } from 'vitest';
import { findJson } from '../../../src/nodes/llm/find-json.js';

test.for([
  ['```json\n{"code": "```js\\nx\\n```"}\n```', [{ code: '```js\nx\n```' }]],
  ['Sure {name}:\n```\n{"a": "} ``` \\" {"}\n```\nor else {"a": 2}', [{ a: '} ``` " {' }, { a: 2 }]],
  ['Not {"a": 1} but [{"a": 2}].', [[{ a: 2 }], { a: 1 }]],
  ['In [0, 5) lies {"a": [1]}', [{ a: [1] }]],
  ['The ranks are [3, 1].', [[3, 1]]],
  ['```\n85\n```', [85]],
  ['{"id": 1234567890123456789}', [{ id: '1234567890123456789' }]],
  ['{"inner": {"a": 1},}', []],
  ['{"inner": {"a": 1}, "more', []],
  ['It depends.', []],
])('%j holds %j', ([reply, values]) => {
  expect(findJson(reply)).toEqual(values);
});
