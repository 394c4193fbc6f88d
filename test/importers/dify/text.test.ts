import { expect, test } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { readDocument } from '../../../src/ir/text/read-document.js';
import { exported, llm, node, run, start } from './exports.js';

test('a quoted text may go on at the margin in an export, and nowhere else', () => {
  const rest = `workflow:\n  features:\n    greeting: 'It''s me.\n\nAsk: anything'\n    hint: "One\ntwo"\n  graph: {}\n`;

  expect(readDocument(`app:\n  mode: workflow\n${rest}`, defaultLimits).value).toEqual({
    app: { mode: 'workflow' },
    workflow: { features: { greeting: "It's me.\nAsk: anything", hint: 'One two' }, graph: {} },
  });
  expect(() => readDocument(`bundleVersion: 1\n${rest}`, defaultLimits)).toThrow('Missing closing');
});

test('a boolean prints as in Python, except in JSON', async () => {
  const post = node('post', 'http-request', {
    method: 'post',
    url: 'https://example.com/a',
    body: { type: 'json', data: '{"rush": {{#in.rush#}}, "items": {{#in.items#}}}' },
  });
  const document = exported([start({ rush: 'checkbox', items: 'paragraph' }), llm('ask', 'Rush: {{#in.rush#}}'), post]);
  const { inputOf } = await run(document, { rush: false, items: '[1]' }, { ask: { text: '' }, post: { status: 200 } });

  expect(JSON.stringify(inputOf('ask'))).toContain('Rush: False');
  expect(inputOf('post').body).toEqual({ rush: false, items: [1] });
});
