import { expect } from 'vitest';
import { stringify } from 'yaml';
import { importInto } from '../../support/bundles.js';
import { chatWith } from '../../support/chat.js';
import { registerConnection } from '../../support/connections.js';
import { reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';
import { workflowHandle } from '../../support/workflow-handle.js';
import { assigner, chatflow, end, exported, llm, named, node, start, variable } from './exports.js';

async function importDify(weft, document) {
  const { workflow, diagnostics } = await importInto(weft, stringify(document));
  return { ...workflowHandle(weft, workflow.id), codes: diagnostics.map(({ code }) => code) };
}

const code = (id: string, language: string, source: string, from: string) =>
  node(id, 'code', {
    code_language: language,
    code: source,
    variables: named({ n: from }),
    outputs: { n: { type: 'number' } },
  });

test('an imported chatflow keeps its inputs, variables and memory from turn to turn', async ({ weft, model }) => {
  const nodes = [
    start({ name: { type: 'text-input', required: true } }),
    assigner('count', ['conversation.turns', '+=', 1]),
    llm('ask', '', {
      prompt_template: [{ role: 'system', text: 'Talk to {{#in.name#}}.' }],
      memory: { window: { enabled: true, size: 5 } },
    }),
    node('say', 'answer', { answer: '{{#conversation.turns#}}: {{#ask.text#}}' }),
  ];
  const workflow = await importDify(
    weft,
    chatflow(nodes, undefined, { conversation_variables: [variable('turns', 'number', 0)] }),
  );
  await workflow.publish();
  const chat = chatWith(weft, workflow);
  model.script('Hello', 'Goodbye');

  expect([await chat.say('Hi', { input: { name: 'Ada' } }), await chat.say('Bye')]).toEqual(['1: Hello', '2: Goodbye']);
  expect(model.requests.at(-1).body.messages.map(({ content }) => content)).toEqual([
    'Talk to Ada.',
    'Hi',
    '1: Hello',
    'Bye',
  ]);
});

test('JavaScript runs, while Python blocks publishing and can be mocked in the draft', async ({ weft }) => {
  await weft.mutate('tenantSettingsUpdate', { codeNodesEnabled: true });
  const nodes = [
    start({ n: 'number' }),
    code('python', 'python3', 'def main(n): return {"n": n}', 'in.n'),
    code('twice', 'javascript', 'function main({ n }) { return { n: n * 2 } } // doubles', 'python.n'),
    code('more', 'javascript', 'const input = 1\nasync function main({ n }) { return { n: n + input } }', 'twice.n'),
    end({ n: 'more.n' }),
  ];
  const workflow = await importDify(weft, exported(nodes));

  expect(workflow.codes).toEqual(['IMPORT_UNSUPPORTED']);
  await expect(workflow.publish()).rejects.toThrow('Python');
  await expect(workflow.start({}, { draft: true })).rejects.toThrow('Python');
  expect(await workflow.start({}, { draft: true, mocks: { python: { result: { n: 20 } } } }).output()).toEqual({
    n: 41,
  });
});

test('a request gets its key from a connection, and any status is an answer unless it has a fail branch', async ({
  weft,
  tools,
}) => {
  tools.route('/gone', reply(404, { why: 'moved' }));
  const authorization = { type: 'api-key', config: { type: 'custom', header: 'X-Key', api_key: 'from-the-file' } };
  const request = (id: string, data = {}) =>
    node(id, 'http-request', { method: 'get', url: `${tools.url}/gone`, authorization, ...data });
  const nodes = [
    start(),
    request('lenient'),
    request('strict', { error_strategy: 'fail-branch' }),
    end({ status: 'lenient.status_code', body: 'lenient.body', error: 'strict.error_type' }),
  ];
  const workflow = await importDify(weft, exported(nodes, ['in > lenient > strict:fail-branch > out']));
  expect(workflow.codes).toEqual(expect.arrayContaining(['IMPORT_CREDENTIAL', 'CAPABILITY_UNKNOWN']));

  await registerConnection(weft, new URL(tools.url).host, {
    http: { baseUrl: tools.url, headers: { 'X-Key': 'registered-1' } },
  });
  await workflow.publish();

  expect(await workflow.start().output()).toEqual({ status: 404, body: '{"why":"moved"}', error: 'HTTP_ERROR' });
  expect(tools.calls.map(({ headers }) => headers['x-key'])).toEqual(['registered-1', 'registered-1']);
});
