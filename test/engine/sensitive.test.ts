import { expect } from 'vitest';
import { z } from 'zod';
import { mapping } from '../../src/ir/parts.js';
import { defineNodeType } from '../../src/nodes/node-type.js';
import { chain } from '../support/flows.js';
import { createGate } from '../support/loopback.js';
import { STEP } from '../support/run-handle.js';
import { reply } from '../support/tool-server.js';
import { testWith } from '../support/weft.js';

const narrate = defineNodeType({
  type: 'narrate',
  description: 'Tells of its input, and of a token that it then gives.',
  config: z.strictObject({ inputMapping: mapping(), token: z.string() }),
  result: { token: { type: 'string' } },
  effect: 'read',
  input: ({ resolve }) => resolve.inputs,
  async execute({ config, input, report }) {
    report.progress(`Trading ${input.key as string} for ${config.token}`);
    return { token: config.token };
  },
});
const test = testWith({ nodeTypes: [narrate] });

const MASK = '[sensitive]';
const SECRET = 'Zebra "quokka" & wombat/7731-xylophone';
const TRACES = /zebra|quokka|wombat|7731|xylophone/i;
const secret = { type: 'string', sensitive: true };
const done = { id: 'done', type: 'end' };
const ask = (promptTemplate, rest = {}) => ({ id: 'ask', type: 'llm', model: 'default', promptTemplate, ...rest });
const assign = (id, set) => ({ id, type: 'assign', set });
const start = async (weft, nodes, stateSchema, input = {}) =>
  (await weft.publish(chain(nodes, { stateSchema }))).start(input);
const tokensOf = async (run) =>
  (await run.events()).flatMap(({ type, text }) => (type === 'TOKEN' ? text : [])).join('');

/** All that can be read of a finished run and of the runs below it. Ids and times, which may hold any digits, are left out. */
async function everything(weft, run) {
  const events = await run.events({ selection: `type text step { ${STEP} }` });
  const children = (await run.steps('childRun { id }')).flatMap(({ childRun }) => childRun ?? []);
  const all = [await run.read(), await run.steps(), events, await tokensOf(run)];
  const below = await Promise.all(children.map((child) => everything(weft, weft.run(child))));
  return (
    JSON.stringify(all, (key, value) => (/^(id|runId|durationMs|\w+At)$/.test(key) ? undefined : value)) + below.join()
  );
}

test('nodes use a sensitive value, and no part of the trace, the events or the log shows it', async ({
  weft,
  server,
  model,
  tools,
}) => {
  model.script({ text: Array.from(`${'So, '.repeat(12)}you said ${SECRET.toUpperCase()} to me.`) });
  tools.route('/echo', ({ body }) => ({ body, url: encodeURIComponent(body.key) }));
  tools.route('/refuse', ({ text }) => reply(503, `No: ${text}`));
  for (const name of ['echo', 'refuse'])
    await weft.registerTool(tools.tool(name, `POST /${name}`, { idempotent: true }));
  const inputMapping = { key: '$.key' };
  const nodes = [
    assign('copy', { copy: '$.key', all: { keys: ['$.key'] }, part: '{{ key | slice: 0, 5 }}' }),
    ask('Hi {{ name }}: {{ key }}; {{ copy | url_encode }}; {{ key | base64_encode }}; {{ all | json }}.', {
      outputMapping: { said: '$.text' },
    }),
    { id: 'echo', type: 'tool', toolName: 'echo', inputMapping, outputMapping: { echoed: '$.result' } },
    {
      id: 'refuse',
      type: 'tool',
      toolName: 'refuse',
      inputMapping,
      retry: { maxAttempts: 2, backoffMs: 1 },
      errorNext: 'change',
      errorMapping: { why: '$.message' },
    },
    assign('change', { key: 'another' }),
    { id: 'test', type: 'condition', branches: [{ when: "$.copy == 'x'", next: 'done' }], defaultNext: 'fail' },
    { id: 'fail', type: 'end', failWith: 'Bad {{ copy | truncate: 9 }} for {{ name }}' },
    done,
  ];
  const run = await start(
    weft,
    nodes,
    { key: { ...secret, required: true }, name: { type: 'string' } },
    { key: SECRET, name: 'Ada' },
  );

  expect((await run.error()).message).toBe(`Bad ${MASK} for Ada`);
  expect(model.requests[0].body.messages[0].content).toContain(SECRET);
  expect(tools.calls[0].body).toEqual({ key: SECRET });
  expect(await everything(weft, run)).not.toMatch(TRACES);
  expect(JSON.stringify(server.logs)).not.toMatch(/quokka/i);
  expect((await run.read()).input).toEqual({ key: MASK, name: 'Ada' });
  expect((await run.step('ask')).input.messages).toEqual([
    { role: 'user', content: `Hi Ada: ${MASK}; ${MASK}; ${MASK}; ${MASK}.` },
  ]);
  expect(await tokensOf(run)).toBe(`${'So, '.repeat(12)}you said ${MASK} to me.`);
  expect((await run.step('test')).branches[0].values).toEqual({ '$.copy': MASK });
});

test('short values are masked where they stand, and the same words elsewhere are kept', async ({
  weft,
  model,
  tools,
}) => {
  model.script('It is true that 7 days pass, and 14321 is not 4321.');
  tools.route('/echo', ({ body }) => body);
  await weft.registerTool(tools.tool('echo', 'POST /echo'));
  const fields = {
    pin: { type: 'integer', sensitive: true },
    level: { type: 'integer', sensitive: true },
    ill: { type: 'boolean', sensitive: true },
    days: { type: 'integer' },
    paid: { type: 'boolean' },
  };
  const nodes = [
    ask('{{ days }} days, true: {{ pin }}/{{ level }}/{% if ill %}ill{% endif %}.'),
    { id: 'echo', type: 'tool', toolName: 'echo', inputMapping: { level: '$.level', other: 8 } },
    done,
  ];
  const run = await start(weft, nodes, fields, { pin: 4321, level: 7, ill: true, days: 7, paid: true });

  expect(await run.output()).toEqual({ days: 7, paid: true });
  expect(await run.step('ask')).toMatchObject({
    stateBefore: { pin: MASK, level: MASK, ill: MASK, days: 7, paid: true },
    input: { messages: [{ content: `7 days, true: ${MASK}/${MASK}/${MASK}.` }] },
    output: { text: `It is true that 7 days pass, and 14321 is not ${MASK}.` },
  });
  expect((await run.step('echo')).output).toEqual({ result: { level: MASK, other: 8 } });
});

test('a reply that goes to a sensitive field is masked in its own step and tokens, and an end may give it', async ({
  weft,
  model,
}) => {
  model.script({ text: Array.from(SECRET), reasoning: 'A quokka, then.' });
  const run = await start(
    weft,
    [ask('Make one up', { outputMapping: { key: '$.output' } }), { ...done, output: { key: '$.key' } }],
    { key: secret },
  );

  expect(await run.output()).toEqual({ key: SECRET });
  expect(await tokensOf(run)).toBe(MASK);
  expect(JSON.stringify(await run.steps('input output stateBefore stateChanges { before after }'))).not.toMatch(TRACES);
  expect((await run.step('done')).output).toEqual({ key: MASK });
});

test('a reply still streams, and one that breaks off inside a value does not show its start', async ({
  weft,
  model,
}) => {
  const gate = createGate();
  model.script({ text: ['word '.repeat(20), gate.opened, SECRET.slice(0, 12)], cut: 'end' });
  const run = await start(
    weft,
    [ask('{{ key }}', { retry: { maxAttempts: 1 } }), done],
    { key: secret },
    { key: SECRET },
  );

  expect((await run.untilEvent('TOKEN')).text).toMatch(/^word word/);
  gate.open();
  expect(await everything(weft, run)).not.toMatch(TRACES);
});

test('progress is masked, and wholly where its step goes on to give a sensitive value', async ({ weft }) => {
  const nodes = [
    { id: 'use', type: 'narrate', inputMapping: { key: '$.key' }, token: 'a receipt' },
    { id: 'make', type: 'narrate', inputMapping: { key: 1 }, token: 'numbat-9', outputMapping: { made: '$.token' } },
    done,
  ];
  const run = await start(weft, nodes, { key: secret, made: secret }, { key: SECRET });

  const progress = (await run.events()).filter(({ type }) => type === 'PROGRESS');
  expect(progress.map(({ text }) => text)).toEqual([`Trading ${MASK} for a receipt`, MASK]);
});

test('nested properties, items and the fields of a loop body are masked, and left out of the default output', async ({
  weft,
  tools,
}) => {
  tools.route('/token', { token: 'wombat-token', ok: 1 });
  await weft.registerTool(tools.tool('token', 'POST /token'));
  const fields = {
    people: { type: 'array', items: { type: 'object', properties: { name: { type: 'string' }, code: secret } } },
    codes: { type: 'array', items: secret },
    vault: { type: 'object', sensitive: true, default: { inner: ['xylophone'] } },
  };
  const { nodes } = chain([
    {
      id: 'fetch',
      type: 'tool',
      toolName: 'token',
      inputMapping: { person: '$.item' },
      outputMapping: { token: '$.result.token' },
    },
    { id: 'pass', type: 'end', output: { name: '$.item.name', token: '$.token' } },
  ]);
  const body = { stateSchema: { token: secret }, nodes: [{ ...nodes[0], id: 'first' }, ...nodes.slice(1)] };
  const input = { people: [{ name: 'Ada', code: 'Q' }], codes: ['quokka'] };
  const run = await start(weft, [{ id: 'each', type: 'loop', over: '$.people', body }, done], fields, input);

  expect(await run.output()).toEqual({ people: [{ name: 'Ada' }] });
  expect((await run.read()).input).toMatchObject({ people: [{ name: 'Ada', code: MASK }], codes: [MASK] });
  expect(await run.step('fetch')).toMatchObject({
    input: { person: { name: 'Ada', code: MASK } },
    output: { result: { token: MASK, ok: 1 } },
  });
  expect((await run.step('each')).output.results).toEqual([{ name: 'Ada', token: MASK }]);
  expect(await everything(weft, run)).not.toMatch(/wombat|xylophone|quokka|"Q"/);
});

test('a value stays masked on its way down to a child and up from one', async ({ weft, model }) => {
  model.script(`I heard ${SECRET}`, 'numbat-9');
  const inChild = [
    ask('Use {{ given }} and {{ digit }}.', { outputMapping: { heard: '$.text' } }),
    ask('Make one up', { id: 'make', outputMapping: { own: '$.text' } }),
    { ...done, output: { own: '$.own', heard: '$.heard', digit: '$.digit' } },
  ];
  await weft.publish(
    chain(inChild, {
      id: 'child',
      stateSchema: { given: { type: 'string' }, digit: { type: 'integer' }, own: secret },
    }),
  );
  const call = {
    id: 'call',
    type: 'subgraph',
    workflow: 'child',
    inputMapping: { given: '$.key', digit: '$.digit' },
    outputMapping: { got: '$.output' },
  };
  const fields = { key: secret, digit: { type: 'integer', sensitive: true } };
  const run = await start(weft, [call, { ...done, output: {} }], fields, { key: SECRET, digit: 6 });

  const shown = await everything(weft, run);
  expect(shown).not.toMatch(TRACES);
  expect(shown).not.toMatch(/numbat|"digit":6|and 6/);
  expect((await run.step('done')).stateBefore.got).toEqual({ own: MASK, heard: `I heard ${MASK}`, digit: MASK });
});

test('a reviewer sees what is mapped, a reader does not, and a sensitive form field is masked', async ({ weft }) => {
  const review = {
    id: 'review',
    type: 'human',
    title: 'Is {{ key }} right?',
    inputMapping: { key: '$.key', plain: 1 },
    form: { code: secret, note: { type: 'string' } },
    outputMapping: { data: '$.data' },
  };
  const workflow = await weft.publish(chain([review, { ...done, output: {} }], { stateSchema: { key: secret } }));
  const run = await workflow.start({ key: SECRET }).untilWaiting();

  expect(await run.approvals()).toMatchObject([{ title: `Is ${SECRET} right?`, context: { key: SECRET } }]);
  expect(await (await weft.as('viewer')).run(run).approvals()).toMatchObject([
    { title: `Is ${MASK} right?`, context: { key: MASK, plain: 1 } },
  ]);
  await run.approve({ data: { code: 'Q', note: 'fine' } });

  expect(await everything(weft, run)).not.toMatch(/quokka|"Q"/);
  expect((await run.step('review')).output.data).toEqual({ code: MASK, note: 'fine' });
});

test('an error does not quote a value, however it was shortened or worked out', async ({ weft }) => {
  const run = await start(
    weft,
    [assign('set', { count: '{{ key | slice: 0, 5 }}' }), done],
    { key: secret, count: { type: 'integer' } },
    { key: SECRET },
  );

  expect((await run.error()).message).toContain(`the value is ${MASK}, and the field allows`);
  expect(await everything(weft, run)).not.toMatch(TRACES);
});

test('a field that is put inside itself can be traced', async ({ weft }) => {
  const nest = assign('nest', { box: { left: '$.box', right: '$.box', key: '$.key' } });
  const run = await start(
    weft,
    [nest, { ...done, output: {} }],
    { key: secret, box: { type: 'any', default: 0 } },
    { key: 'Q' },
  );

  expect(await everything(weft, run)).not.toContain('"Q"');
});

test('masking takes as many queries for a long run as for a short one', async ({ weft, server }) => {
  const body = {
    nodes: [
      { id: 'first', type: 'start', next: 'set' },
      { ...assign('set', { key: 'key number {{ index }}' }), next: 'pass' },
      { id: 'pass', type: 'end' },
    ],
  };
  const stateSchema = { key: secret, times: { type: 'integer', required: true } };
  const workflow = await weft.publish(
    chain([{ id: 'each', type: 'loop', times: '$.times', body }, done], { stateSchema }),
  );
  async function queriesFor(times) {
    const run = await workflow.start({ times }).untilFinished();
    return server.countQueries(() => run.steps('input output'));
  }

  expect(await queriesFor(15)).toEqual(await queriesFor(2));
});
