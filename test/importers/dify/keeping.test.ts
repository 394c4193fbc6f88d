import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { isDifyExport } from '../../../src/importers/dify/translate.js';
import {
  assigner,
  chatflow,
  condition,
  end,
  exported,
  ifElse,
  imported,
  llm,
  named,
  node,
  outputOf,
  start,
  template,
  variable,
  within,
} from './exports.js';

const SECRET = 'q7Zt-hidden-41xKp0aa';
const request = (data) => node('work', 'http-request', { method: 'get', url: 'https://example.com/a', ...data });
const code = (language: string, source: string) =>
  node('work', 'code', {
    code_language: language,
    code: source,
    variables: named({ a: 'in.q' }),
    outputs: { n: { type: 'number' } },
  });

test('an export is told from an IR', () => {
  expect(
    [exported([]), { app: { mode: 'chat' } }, { id: 'a', app: {}, nodes: [] }, [], null].map(isDifyExport),
  ).toEqual([true, true, false, false, false]);
});

test.for([
  ['Python', code('python3', 'def main(a): …')],
  ['`require`', code('javascript', "const fs = require('fs'); function main() {}")],
  ['cannot be read', code('javascript', 'function main( {')],
  [
    'uploads a file',
    request({ method: 'post', body: { type: 'binary', data: [{ type: 'file', file: ['in', 'q'] }] } }),
  ],
  ['levels', request({ method: 'post', body: { type: 'json', data: '['.repeat(20_000) + ']'.repeat(20_000) } })],
  ['"OPTIONS"', request({ method: 'options' })],
  ['"url" of a file', llm('work', '{{#in.file.url#}}')],
  ['longer than the limit', llm('work', `{{#in.q#}}${'a'.repeat(defaultLimits.templateLength)}`)],
  ['`prompt_template`', llm('work', '', { prompt_template: 5 })],
  ['node type "teleport"', node('work', 'teleport', { to: 'Mars' })],
])('a node is kept with its source because of %s, and a mock stands in for it', async ([reason, work]) => {
  const document = exported([start({ q: 'paragraph', file: 'file' }), work, end({ n: 'work.n' })]);
  const { errors, find } = imported(document);
  const { title: _, ...source } = work.data;

  expect(errors).toMatchObject([
    { code: 'IMPORT_UNSUPPORTED', nodeId: 'work', message: expect.stringContaining(reason) },
  ]);
  expect(find('work').source).toEqual(source);
  expect(await outputOf(document, {}, { work: { result: { n: 4 } } })).toEqual({ n: 4 });
});

test('a kept node still has its branches', async () => {
  const ask = node('ask', 'human-input', { user_actions: [{ id: 'yes' }, { id: 'no' }] });
  const document = exported(
    [start(), ask, end({ no: 'ask.why' }, 'a'), end({}, 'b')],
    ['in > ask:no > a', 'ask:yes > b'],
  );

  expect(await outputOf(document, {}, { ask: { result: { branch: 'no', why: 'Late' } } })).toEqual({ no: 'Late' });
});

test.for([
  ['an API key', request({ authorization: { type: 'api-key', config: { type: 'bearer', api_key: SECRET } } })],
  ['a header', request({ headers: `Accept: text/plain\nX-Api-Key: ${SECRET}` })],
  ['a parameter', request({ params: `token:${SECRET}` })],
  ['a query', request({ url: `https://example.com/a?key=${SECRET}` })],
  ['a login', request({ url: `https://me:${SECRET}@example.com/a` })],
  ['a secret variable', request({ headers: 'Authorization: Bearer {{#env.hidden#}}' })],
])('a request with %s goes through a connection', ([, work]) => {
  const document = exported([start(), work], undefined, {
    environment_variables: [variable('hidden', 'secret', SECRET)],
  });
  const { ir, notices, errors, find } = imported(document);

  expect(errors).toEqual([]);
  expect(JSON.stringify([ir, notices])).not.toContain(SECRET);
  expect(find('work')).toMatchObject({ connection: 'example.com', path: '/a' });
  expect(notices).toContainEqual(expect.objectContaining({ code: 'IMPORT_CREDENTIAL', nodeId: 'work' }));
  expect(ir.stateSchema.hidden).toEqual({ type: 'string', input: true, sensitive: true });
});

test.for([
  ["a tool's setting", node('work', 'tool', { tool_name: 'sql', tool_configurations: { db_password: SECRET } })],
  [
    'a setting that is marked secret',
    node('work', 'tool', {
      tool_name: 'a',
      paramSchemas: [{ name: 'pin', type: 'secret-input' }],
      tool_parameters: { pin: { type: 'mixed', value: SECRET } },
    }),
  ],
  ['Python', code('python3', `API_KEY = "${SECRET}"`)],
  ['JavaScript', code('javascript', `function main() { return { h: 'Bearer ${SECRET}' } }`)],
  ['a body', request({ method: 'post', body: { type: 'json', data: `{"client_secret": "${SECRET}"}` } })],
  ['a form', request({ method: 'post', body: { type: 'form-data', data: [{ key: 'password', value: SECRET }] } })],
  ['a prompt', llm('work', `Use sk-${SECRET}`)],
  ['a description', llm('work', 'Hi', { desc: `See https://example.com/sse/${SECRET}` })],
  ["a session's id", start({ shopsessionid: { type: 'text-input', default: SECRET } })],
  ['a default', start({ api_key: { type: 'text-input', default: SECRET } })],
])('a credential in %s is left out and reported', ([, work]) => {
  const { ir, notices } = imported(exported(work.id === 'in' ? [work] : [start({ q: 'paragraph' }), work]));

  expect(JSON.stringify([ir, notices])).not.toContain(SECRET);
  expect(notices.map((notice) => notice.code)).toContain('IMPORT_CREDENTIAL');
});

test('a known credential is also left out where nothing marks it, and lookalikes stay', () => {
  const source = "token = data['token']\nsort_key = 'created_at'\nurl = f'/a?key={key}'\nmax_tokens = '1000'";
  const nodes = [start({ q: 'paragraph' }), code('python3', source), llm('ask', `It is ${SECRET}.`)];
  const { find } = imported(
    exported(nodes, undefined, { environment_variables: [variable('API_KEY', 'string', SECRET)] }),
  );

  expect(find('ask').promptTemplate).toBe('It is CREDENTIAL_REMOVED.');
  expect(find('work').source.code).toBe(source);
});

test('a short password in code is left out', () => {
  const { find } = imported(exported([start({ q: 'paragraph' }), code('python3', "connect(password='246810')")]));

  expect(find('work').source.code).toBe("connect(password='CREDENTIAL_REMOVED')");
});

test('the name of a field is no credential for being called a key, and neither is a placeholder', () => {
  const source = `function main() {
    return { n: [{ key: 'monthly_rent_amount' }, { "key": "billingAddress2" }, { sortKey: 'delivery_address_2' }].length };
  }`;
  const prompt = 'Find monthly_rent_amount in mysql://<user>:<password>@host';
  const { find, notices, errors } = imported(
    exported([start({ q: 'paragraph' }), code('javascript', source), llm('ask', prompt)]),
  );

  expect([...errors, ...notices]).toEqual([]);
  expect(find('work').source).toContain(source);
  expect(find('ask').promptTemplate).toBe(prompt);
});

test('ids and fields are named after titles, and the canvas is kept in the layout', () => {
  const note = JSON.stringify({ root: { children: [{ type: 'paragraph', children: [{ text: 'Read me' }] }] } });
  const nodes = [
    start(),
    { ...llm('171', 'Hi', { title: 'Write a draft!', desc: 'First' }), position: { x: 5, y: 6 }, width: 244 },
    llm('172', '{{#171.text#}}', { title: 'Write a draft' }),
    llm('173', '{{#172.text#}} {{#174.text#}}', { title: '润色（二）' }),
    llm('174', 'Spare', { title: 'Spare' }),
    node('175', '', { text: note }, { type: 'custom-note' }),
  ];
  const features = { opening_statement: 'Welcome', sensitive_word_avoidance: { enabled: true } };
  const { ir, errors, said } = imported(chatflow(nodes, ['in > 171 > 172 > 173 > gone'], { features }));

  expect(errors).toEqual([]);
  expect(ir.nodes.map(({ id }) => id)).toEqual(['start', 'write_a_draft', 'write_a_draft_2', '润色_二']);
  expect(Object.keys(ir.stateSchema)).toEqual(['write_a_draft_text', 'write_a_draft_2_text']);
  expect(ir.layout).toMatchObject({
    write_a_draft: { x: 5, y: 6, width: 244, description: 'First' },
    spare: { unconnected: nodes[4].data },
    note: { note: 'Read me' },
    greeting: { note: 'Welcome' },
  });
  for (const news of [
    'No path leads to "Spare"',
    '"text" of "Spare"',
    'were left out: 1',
    'content moderation',
    'opening statement',
  ]) {
    expect(said).toContain(news);
  }
});

test.for([
  ['`app.mode` is "chat"', { app: { mode: 'chat' }, model_config: { pre_prompt: 'Hi' } }],
  ['is not a list', { kind: 'app', app: { mode: 'workflow' }, workflow: 'none' }],
  ['no start node', exported([end()])],
  ['an id of its own', exported([start(), start()])],
])('an export is kept whole because of %s', ([reason, document]) => {
  const { errors, find } = imported(document);

  expect(errors).toMatchObject([{ code: 'IMPORT_UNSUPPORTED', message: expect.stringContaining(reason) }]);
  expect(find('app').source).toEqual(document);
});

test('an export with too many nodes is refused', () => {
  const nodes = Array.from({ length: defaultLimits.irNodes + 1 }, (_, index) => node(`n${index}`, 'answer'));

  expect(() => imported(exported(nodes))).toThrow('more nodes than the limit');
});

test('whatever part of an export is damaged, it gives a draft that can be read', () => {
  const nodes = [
    start({ q: { type: 'select', options: ['a'], default: 'a' }, files: 'file-list' }),
    ifElse('check', condition('in.q', 'is', 'a')),
    llm('ask', '{{#in.q#}}', {
      error_strategy: 'default-value',
      default_value: [{ key: 'text', type: 'string', value: '' }],
    }),
    request({ method: 'post', body: { type: 'json', data: '{"a": "{{#ask.text#}}"}' } }),
    node('each', 'iteration', { iterator_selector: ['in', 'files'], output_selector: ['show', 'output'] }),
    ...within('each', [node('pass', 'iteration-start'), template('show', '{{ f.size }}', { f: 'each.item' })]),
    assigner('keep', ['conversation.all', 'extend', ['each', 'output']]),
    end({ all: 'conversation.all' }),
  ];
  const paths = ['in > check:true > ask > work > each > keep > out', 'pass > show'];
  const text = JSON.stringify(
    chatflow(nodes, paths, { conversation_variables: [variable('all', 'array[string]', [])] }),
  );
  const damage = fc.constantFrom(
    null,
    0,
    -1.5,
    true,
    '',
    '__proto__',
    'each',
    'a\0{{',
    [],
    [null],
    ['each', 'x'],
    {},
    { a: [] },
  );
  const places = (value) =>
    typeof value === 'object' && value
      ? Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])])
      : [];

  const property = fc.property(fc.nat({ max: places(JSON.parse(text)).length - 1 }), damage, (index, value) => {
    const document = JSON.parse(text);
    const [holder, key] = places(document)[index];
    holder[key] = value;

    expect(imported(document).errors.filter((error) => error.code !== 'IMPORT_UNSUPPORTED')).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 500 * Number(process.env.WEFT_TEST_SCALE ?? 1) });
});
