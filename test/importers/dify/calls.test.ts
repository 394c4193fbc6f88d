import { expect, test } from 'vitest';
import { StepError } from '../../../src/base/errors.js';
import { chatflow, end, exported, imported, llm, named, node, outputOf, run, start, variable } from './exports.js';

const model = { name: 'small' };
const hostile = '{{ x }} {% y %} {{#no pe#}} {';

test("a prompt's references are filled in, and its braces stay text", async () => {
  const prompts = [
    { role: 'system', text: `$.a ${hostile}{{#in.topic#}}}` },
    { role: 'user', text: '' },
    { role: 'assistant', edition_type: 'jinja2', text: 'unused', jinja2_text: '{{ t | upper }}' },
  ];
  const ask = llm('ask', '', {
    prompt_template: prompts,
    prompt_config: { jinja2_variables: named({ t: 'in.topic' }) },
    memory: { window: { enabled: true, size: 4 }, query_prompt_template: 'Q: {{#sys.query#}}' },
    model: { name: 'small', completion_params: { temperature: 0, max_tokens: 9, top_p: 0.5, stop: [], mirostat: 1 } },
  });
  const document = chatflow([start({ topic: 'paragraph' }), ask, node('say', 'answer', { answer: '{{#ask.text#}}!' })]);

  const { inputOf } = await run(document, { topic: 'tea' }, { ask: { text: 'Yes' } }, { message: 'Hi' });

  expect(inputOf('ask').messages).toEqual([
    { role: 'system', content: `$.a ${hostile}tea}` },
    { role: 'assistant', content: 'TEA' },
    { role: 'user', content: 'Q: Hi' },
  ]);
  expect(inputOf('say')).toEqual({ message: 'Yes!' });
  const { find, said } = imported(document);
  expect(find('ask')).toMatchObject({
    model: 'small',
    temperature: 0,
    maxTokens: 9,
    modelOptions: { top_p: 0.5 },
    memory: { turns: 4 },
  });
  expect(said).toBe('These settings of its model were left out: mirostat.');
});

test('a model is given images, and its structured output can be read by key', async () => {
  const schema = { type: 'object', properties: { size: { type: 'number' } }, required: ['size'] };
  const ask = llm('ask', 'Measure {{#in.photo#}}', {
    vision: { enabled: true, configs: { variable_selector: ['sys', 'files'] } },
    structured_output_enabled: true,
    structured_output: { schema },
  });
  const document = exported([start({ photo: 'file' }), ask, end({ size: 'ask.structured_output.size' })]);

  expect(imported(document).find('ask')).toMatchObject({ attachments: ['$.files', '$.photo'], outputSchema: schema });
  expect(await outputOf(document, {}, { ask: { output: { size: 3 }, text: '' } })).toEqual({ size: 3 });
});

test('the best passages of several knowledge bases become the context', async () => {
  const found = (...pairs) => ({ documents: pairs.map(([text, score]) => ({ text, score, documentName: 'doc' })) });
  const nodes = [
    start({ q: 'paragraph' }),
    node('find', 'knowledge-retrieval', {
      dataset_ids: ['one', 'two'],
      query_variable_selector: ['in', 'q'],
      multiple_retrieval_config: { top_k: 2 },
      metadata_filtering_mode: 'manual',
      metadata_filtering_conditions: { conditions: [{ name: 'lang', comparison_operator: 'is', value: '{{#in.q#}}' }] },
    }),
    llm('ask', 'Use {{#context#}}', { context: { enabled: true, variable_selector: ['find', 'result'] } }),
    end({ found: 'find.result' }),
  ];
  const answers = { find: found(['"a"', 0.5], ['b', 0.1]), find_also: found(['c', 0.9]), ask: { text: '' } };

  const { inputOf, output } = await run(exported(nodes), { q: 'en' }, answers);

  expect(inputOf('find_also')).toEqual({ query: 'en', filter: { lang: 'en' } });
  expect(inputOf('ask').messages[0].content).toBe('Use c\n"a"');
  expect(output.found[0]).toMatchObject({ content: 'c', title: 'doc', metadata: { score: 0.9 } });
});

test.for([
  ['class_2', { other: 'Anything else, such as {{ this }}' }],
  [null, { refund: 'Refund' }],
])('a classifier that answers %s takes its class, or else the first', async ([intent, output]) => {
  const classes = [
    { id: '1', name: 'Refund' },
    { id: '2', name: 'Anything else, such as {{ this }}' },
  ];
  const nodes = [
    start({ q: 'paragraph' }),
    node('sort', 'question-classifier', { model, classes, query_variable_selector: ['in', 'q'] }),
    end({ refund: 'sort.class_name' }, 'a'),
    end({ other: 'sort.class_name' }, 'b'),
  ];

  expect(await outputOf(exported(nodes, ['in > sort:1 > a', 'sort:2 > b']), {}, { sort: { intent } })).toEqual(output);
});

test.for([
  ['a reply that fits', { output: { city: 'Oslo', days: null }, text: '' }, { city: 'Oslo', days: 0, ok: 1 }],
  ['a reply that does not', { output: null, text: 'Sorry' }, { city: '', days: 0, ok: 0 }],
  [
    'a failed call',
    new StepError('HTTP_ERROR', 'It is down.'),
    expect.objectContaining({ message: expect.stringContaining('It is down.') }),
  ],
])('a parameter extractor with %s', async ([, answer, outcome]) => {
  const parameters = [
    { name: 'city', type: 'string', required: true },
    { name: 'days', type: 'number' },
  ];
  const nodes = [
    start({ q: 'paragraph' }),
    node('take', 'parameter-extractor', { model, parameters, query: ['in', 'q'] }),
    end({ city: 'take.city', days: 'take.days', ok: 'take.__is_success' }),
  ];

  expect(await outputOf(exported(nodes), {}, { take: answer })).toEqual(outcome);
});

test("a tool gets its settings and parameters, and its result is Dify's text and JSON", async () => {
  const search = (id: string, provider: string, data = {}) =>
    node(id, 'tool', { tool_name: 'search', provider_name: provider, ...data });
  const nodes = [
    start({ q: 'paragraph', n: 'number' }),
    search('web', 'acme/web/web', {
      tool_configurations: { safe: 1, region: null, depth: { type: 'constant', value: '$.deep' } },
      tool_parameters: {
        query: { type: 'mixed', value: 'on {{#in.q#}}' },
        most: { type: 'variable', value: ['in', 'n'] },
      },
    }),
    search('news', 'news'),
    end({ text: 'web.text', json: 'web.json', hits: 'web.hits', files: 'web.files' }),
  ];
  const document = exported(nodes);

  const { inputOf, output } = await run(
    document,
    { q: 'tea', n: 2 },
    { web: { result: { hits: 1 } }, news: { result: '' } },
  );

  expect(inputOf('web')).toEqual({ safe: 1, depth: '$.deep', query: 'on tea', most: 2 });
  expect(output).toEqual({ text: '{"hits":1}', json: [{ hits: 1 }], hits: 1, files: [] });
  expect(imported(document).ir.nodes.flatMap(({ toolName }) => toolName ?? [])).toEqual(['web_search', 'news_search']);
});

test('a document extractor reads one file or each of a list', async () => {
  const file = (name: string) => ({ id: name, name, mediaType: 'text/plain', size: 1 });
  const nodes = [
    start({ one: 'file', many: 'file-list' }),
    node('a', 'document-extractor', { variable_selector: ['in', 'one'] }),
    node('b', 'document-extractor', { variable_selector: ['in', 'many'] }),
    end({ a: 'a.text', b: 'b.text' }),
  ];
  const read = (input) => ({ result: input.file.name });

  expect(
    await outputOf(exported(nodes), { one: file('x'), many: [file('y'), file('z')] }, { a: read, b_read: read }),
  ).toEqual({ a: 'x', b: ['y', 'z'] });
});

test("Dify's own agent is a model with tools, and a plugin's is an agent to register", () => {
  const constant = (value: unknown) => ({ type: 'constant', value });
  const parameters = {
    model: constant({ model: 'small' }),
    instruction: constant('Be brief.'),
    query: constant('{{#sys.query#}}'),
    maximum_iterations: constant(7),
    tools: constant([
      { tool_name: 'clock', enabled: true, settings: { zone: { value: 'UTC' } } },
      { tool_name: 'off', enabled: false },
    ]),
  };
  const agent = (id: string, provider: string, strategy: string) =>
    node(id, 'agent', {
      agent_strategy_provider_name: provider,
      agent_strategy_name: strategy,
      agent_parameters: parameters,
    });

  const { errors, find, said } = imported(
    chatflow([
      start(),
      agent('own', 'langgenius/agent/agent', 'function_calling'),
      agent('other', 'acme/plan/plan', 'planner'),
    ]),
  );

  expect(errors).toEqual([]);
  expect(find('own')).toMatchObject({
    type: 'llm',
    model: 'small',
    systemTemplate: 'Be brief.',
    tools: ['clock'],
    maxToolRounds: 7,
  });
  expect(find('other')).toMatchObject({
    type: 'agent',
    agent: 'planner',
    inputMapping: { query: '$.sys.message', tools: ['clock'] },
  });
  expect(said).toContain('zone = "UTC"');
});

test.for([
  [
    { type: 'json', data: '{"a": "say {{#in.q#}}", "n": {{#in.n#}}, "t": "$.q {{ q }}"}' },
    { a: 'say "hi"', n: 2, t: '$.q {{ q }}' },
  ],
  [{ type: 'json', data: [{ type: 'text', value: '{"raw": {{#in.q#}}}' }] }, { raw: 'hi' }],
  [{ type: 'raw-text', data: '{"as": {{#in.n#}}}' }, '{"as": 2}'],
  [{ type: 'x-www-form-urlencoded', data: [{ key: 'a', type: 'text', value: '{{#in.n#}}' }] }, { a: '2' }],
  [
    { type: 'form-data', data: 'a:1\nb:{{#in.n#}}' },
    { a: '1', b: '2' },
  ],
])('a request has the body %j', async ([body, sent]) => {
  const request = {
    method: 'post',
    url: '{{#env.base#}}/items',
    params: 'tag:a\ntag:{{#in.n#}}',
    headers: 'X-Kind: a:b\nHost: x',
    body,
  };
  const document = exported(
    [start({ q: 'paragraph', n: 'number' }), node('send', 'http-request', request)],
    undefined,
    {
      environment_variables: [variable('base', 'string', 'https://example.com/v1')],
    },
  );

  const { inputOf } = await run(document, { q: '"hi"', n: 2 }, { send: { status: 200 } });

  expect(inputOf('send')).toMatchObject({
    target: ['https://example.com/v1/items'],
    query: { tag: ['a', '2'] },
    headers: { 'X-Kind': 'a:b' },
  });
  expect(inputOf('send').body).toEqual(sent);
  expect(imported(document).said).toContain('"Host" was left out');
});
