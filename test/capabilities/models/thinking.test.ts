import { expect, test } from 'vitest';
import { ThinkingSplitter, splitAtLoneClose } from '../../../src/capabilities/models/thinking.js';

test.for([
  ['\n<think>{"a": 1} </thin</think>\n\n{"a": 2}', '{"a": 2}', '{"a": 1} </thin'],
  ['<think>one</think> <think>two</think>low ', 'low ', 'one\ntwo'],
  ['<think>never closed', '', 'never closed'],
  ['  Use a <think> tag', '  Use a <think> tag', ''],
  [' <thi', ' <thi', ''],
])('%j splits the same way in pieces of any size', ([whole, text, reasoning]) => {
  for (let size = 1; size <= whole.length; size++) {
    const splitter = new ThinkingSplitter();
    const pieces = whole.match(new RegExp(`.{1,${size}}`, 'gs'));
    const parts = [...pieces.map((piece) => splitter.push(piece)), splitter.end()];

    expect(parts.map((part) => part.text).join('')).toBe(text);
    expect(
      parts
        .map((part) => part.reasoning)
        .join('')
        .trim(),
    ).toBe(reasoning);
  }
});

test.for(['{"a": 1}, perhaps\n', 'It is small.', ''])('%j before a lone closing tag is reasoning', (reasoning) => {
  expect(splitAtLoneClose(`${reasoning}</think>\n\nlow`)).toEqual({ text: 'low', reasoning });
});

test.for(['End it with `</think>`.', '{"tag": "a </think>"}', '```\n</think>\n```', 'Use <think>this</think>.'])(
  'the closing tag in %j is part of the answer',
  (text) => {
    expect(splitAtLoneClose(text)).toEqual({ text, reasoning: '' });
  },
);
