import { expect } from 'vitest';
import {
  StepError,
  assignments,
  capability,
  defineNodeType,
  defineReducer,
  targets,
  value,
  z,
} from '../../../src/index.js';
import { defaultLimits } from '../../../src/base/limits.js';
import { createLanguage } from '../../../src/nodes/language.js';
import { chain } from '../../support/flows.js';
import { testWith } from '../../support/weft.js';

const cycle = { inner: {} };
cycle.inner = cycle;
const fail = (thrown) => () => {
  throw thrown;
};

const misdeeds = {
  error: [fail(new Error('It broke')), 'It broke'],
  bareObject: [fail(Object.create(null)), 'null prototype'],
  unstorableCode: [fail(new StepError('A\0B', 'Odd code')), 'Odd code'],
  undefinedInside: [() => ({ list: [1, undefined] }), 'has undefined at /list/1'],
  date: [() => ({ at: new Date() }), 'has an instance of Date at /at'],
  nan: [() => NaN, 'is NaN'],
  bigint: [() => ({ n: 1n }), 'has a bigint at /n'],
  cycle: [() => cycle, 'has a cycle at /inner'],
};

const define = (type, keys) =>
  defineNodeType({ type, description: type, config: z.strictObject({}), effect: 'none', ...keys });
const misbehaving = { config: z.strictObject({ how: z.string() }), result: {} };
let finishWork;

const nodeTypes = [
  define('pure', { ...misbehaving, execute: ({ config }) => misdeeds[config.how][0]() }),
  define('call', { ...misbehaving, effect: 'write', execute: async ({ config }) => misdeeds[config.how][0]() }),
  define('asyncPure', { execute: () => Promise.reject(new Error('Too late')) }),
  define('strayExit', { conclude: () => ({ exit: 'nowhere' }) }),
  define('strayWrite', { conclude: () => ({ writes: { hidden: 1 } }) }),
  define('targetsAsExit', { conclude: () => ({ exit: ['done'] }) }),
  define('strayKey', { result: { count: { type: 'integer' } }, execute: () => ({ cuont: 1 }) }),
  define('bareResult', { result: () => ({ count: { type: 'integer' } }), effect: 'read', execute: async () => 1 }),
  define('lateResolve', { effect: 'read', execute: async ({ resolve }) => resolve.value('$.a') }),
  define('badCheck', { check: fail(new Error('It broke')) }),
  define('badResult', { result: fail(new Error('It broke')), execute() {} }),
  define('badRefinement', { config: z.strictObject({}).refine(fail(new Error('It broke'))) }),
  define('sort', {
    config: z.object({
      list: value({ fits: { type: 'array' } }),
      set: assignments().optional(),
      emptyNext: targets().optional(),
    }),
    result: { sorted: { type: 'array' } },
    check: ({ list }) =>
      Array.isArray(list)
        ? [{ code: 'CONSTANT', severity: 'WARNING', path: '/list', message: 'Fixed.', hint: 'Sort it.' }]
        : [],
    input: ({ config, resolve }) => ({ list: resolve.value(config.list) }),
    execute: ({ input }) => ({ sorted: input.list.sort((a, b) => a - b) }),
    conclude: ({ config, resolve, result }) => ({
      writes: resolve.mapping(config.set),
      exit: result.sorted.length === 0 ? 'emptyNext' : undefined,
    }),
  }),
  define('work', {
    config: z.strictObject({ reports: z.int(), held: z.boolean().optional() }),
    effect: 'read',
    async execute({ config, report }) {
      for (let done = 1; done <= config.reports; done++) report.progress(`${done} done`);
      if (config.held) await new Promise((resolve) => (finishWork = resolve));
    },
  }),
];

const reducers = [
  defineReducer({ name: 'product', reduce: (current, update) => Number(current ?? 1) * Number(update) }),
  defineReducer({ name: 'picky', updateField: fail(new Error('It broke')), reduce: (_, update) => update }),
];

const test = testWith({ nodeTypes, reducers });
const done = { id: 'done', type: 'end' };
const alone = (node, rest?) => chain([{ id: 'it', ...node }, done], rest);

const sorting = chain(
  [
    {
      id: 'sort',
      type: 'sort',
      list: '$.list',
      set: { factor: 3 },
      outputMapping: { sorted: '$.sorted' },
      emptyNext: 'empty',
    },
    done,
    { id: 'empty', type: 'end', output: { empty: true } },
  ],
  {
    stateSchema: {
      list: { type: 'array', required: true },
      factor: { type: 'number', default: 2, reducer: 'product' },
    },
  },
);

async function diagnosticsOf(weft, ir) {
  const text = 'query ($id: ID!, $ir: JSON!) { workflowCheck(workspaceId: $id, ir: $ir) { code path message } }';
  return (await weft.query(text, { id: weft.workspaceId, ir })).workflowCheck;
}

test('a plugin node is run and traced, and cannot change the state through its input', async ({ weft }) => {
  const workflow = await weft.publish(sorting);
  const run = await workflow.start({ list: [2, 1] });

  expect(await run.output()).toEqual({ list: [2, 1], sorted: [1, 2], factor: 6 });
  expect(await run.step('sort')).toMatchObject({ input: { list: [2, 1] }, output: { sorted: [1, 2] } });
  expect(await workflow.start({ list: [] }).output()).toEqual({ empty: true });
});

test('a mock stands in for its result, and it still concludes', async ({ weft }) => {
  const workflow = await weft.create(sorting);
  const run = await workflow.start({ list: [1] }, { draft: true, mocks: { sort: { sorted: [] } } });

  expect(await run.output()).toEqual({ empty: true });
  expect(await run.step('sort')).toMatchObject({ mocked: true });
});

test.for<[object, string]>([
  [{ list: '$.missing' }, 'list'],
  [{ list: '$.count' }, 'list'],
  [{ list: [1] }, 'list'],
  [{ list: '$.list', set: { count: 'many' } }, 'set/count'],
  [{ list: '$.list', emptyNext: 'nowhere' }, 'emptyNext'],
  [{ list: '$.list', outputMapping: { out: '$.sortde' } }, 'outputMapping/out'],
  [{ list: '$.list', emptyNxet: 'done' }, 'emptyNxet'],
])('the checks find the mistake in %j', async ([keys, path], { weft }) => {
  const stateSchema = { list: { type: 'array', required: true }, count: { type: 'integer', required: true } };

  const diagnostics = await diagnosticsOf(weft, alone({ type: 'sort', ...keys }, { stateSchema }));

  expect(diagnostics).toContainEqual(expect.objectContaining({ path: `/nodes/1/${path}` }));
});

test.for([
  ...Object.entries(misdeeds).flatMap(([how, [, words]]) => ['pure', 'call'].map((type) => [{ type, how }, words])),
  [{ type: 'asyncPure' }, 'cannot be async'],
  [{ type: 'strayExit' }, 'not one of its exits'],
  [{ type: 'strayWrite' }, 'does not name'],
  [{ type: 'targetsAsExit' }, 'the name of a key'],
  [{ type: 'strayKey' }, 'the key `cuont`, and `result` declares only count'],
  [{ type: 'bareResult' }, 'an object with any of count'],
  [{ type: 'lateResolve' }, 'Resolve the values in `input`'],
])('%j fails its step', async ([node, words], { weft }) => {
  const workflow = await weft.publish(alone(node));

  const error = await workflow.start().error();

  expect(error).toMatchObject({ code: 'NODE_ERROR', nodeId: 'it', message: expect.stringContaining(words) });
});

test.for([
  alone({ type: 'badCheck' }),
  alone({ type: 'badResult' }),
  alone({ type: 'badRefinement' }),
  alone({ type: 'assign', set: { a: 1 } }, { stateSchema: { a: { type: 'any', reducer: 'picky' } } }),
])('code that throws during a check gives a diagnostic (%#)', async (ir, { weft }) => {
  expect(await diagnosticsOf(weft, ir)).toContainEqual(
    expect.objectContaining({
      path: expect.stringMatching(/^\/nodes\/1/),
      message: expect.stringContaining('It broke'),
    }),
  );
});

test.for([
  [{ config: z.strictObject({ text: value }) }, /`text`.*has to be called/],
  [{ config: z.strictObject({ texts: z.array(value) }) }, /`texts`.*has to be called/],
  [{ config: z.strictObject({ key: capability('secret').optional() }) }, /`key`.*"secret" is no kind of capability/],
  [{ result: { count: { type: 'integer' } } }, /no `execute`/],
])('a type that could not work is refused as it loads (%#)', ([keys, words]) => {
  expect(() => createLanguage({ limits: defaultLimits, nodeTypes: [define('mine', keys)] })).toThrow(words);
});

const spoilt = { stateSchema: { a: { type: 'any', reducer: 'product' } } };

test('a reducer that fails fails the step that reads its field, and the trace can be read', async ({ weft }) => {
  const run = await (await weft.publish(alone({ type: 'assign', set: { a: 'text', b: 1 } }, spoilt))).start();

  expect(await run.error()).toMatchObject({ code: 'REDUCER_FAILED', nodeId: 'done' });
  expect((await run.step('done')).stateBefore).toEqual({ b: 1 });
});

test('a reducer that fails only as the output is taken fails the run', async ({ weft }) => {
  const nodes = [
    { id: 'start', type: 'start', next: ['done', 'first'] },
    done,
    { id: 'first', type: 'work', reports: 0, next: 'late' },
    { id: 'late', type: 'assign', set: { a: 'text' }, next: 'quiet' },
    { id: 'quiet', type: 'end', output: {} },
  ];
  const workflow = await weft.publish({ id: 'late', name: 'Late', nodes, ...spoilt });

  expect(await workflow.start().error()).toMatchObject({ code: 'REDUCER_FAILED', nodeId: null });
});

test('progress reaches a subscriber while the step is running', async ({ weft }) => {
  const run = await (await weft.publish(alone({ type: 'work', reports: 1, held: true }))).start();

  expect(await run.untilEvent('PROGRESS')).toMatchObject({ nodeId: 'it', attempt: 1, text: '1 done' });
  expect(await run.status()).toBe('RUNNING');
  finishWork();
  expect(await run.output()).toEqual({});
});

test('of a flood of reports, the first ones and the last are stored', async ({ weft }) => {
  const run = await (await weft.publish(alone({ type: 'work', reports: 100_000 }))).start();

  const texts = (await run.events()).filter(({ type }) => type === 'PROGRESS').map(({ text }) => text);

  expect(texts).toEqual([...Array.from({ length: 20 }, (_, index) => `${index + 1} done`), '100000 done']);
});

test('a process without the plugin leaves the run for one that has it, and shows its trace', async ({ launch }) => {
  const { server, weft } = await launch({ nodeTypes, reducers });
  const workflow = await weft.publish(sorting);
  const without = { nodeTypes: [], reducers: [] };

  await server.restart(without);
  const run = await workflow.start({ list: [2, 1] });
  await expect
    .poll(() => server.logs.join(), { timeout: 20_000 })
    .toContain('left for a worker that has the node type');
  expect(await run.status()).toBe('QUEUED');

  await server.restart();
  expect(await run.output()).toMatchObject({ sorted: [1, 2], factor: 6 });

  await server.restart(without);
  expect(await run.step('sort')).toMatchObject({ status: 'COMPLETED', output: { sorted: [1, 2] } });
  expect((await run.step('done')).stateBefore).toEqual({ list: [2, 1], sorted: [1, 2] });
});

test('nodeTypes describes built-in and plugin types alike', async ({ weft }) => {
  const { nodeTypes: served } = await weft.query('{ nodeTypes { type description flow result configSchema } }');
  const types = Object.fromEntries(served.map((one) => [one.type, one]));

  expect(types.sort).toMatchObject({
    flow: 'NEXT',
    result: { sorted: { type: 'array' } },
    configSchema: {
      required: ['id', 'type', 'list'],
      additionalProperties: false,
      properties: {
        list: { 'x-weft': { part: 'value', fits: { type: 'array' } } },
        next: { 'x-weft': { part: 'targets' } },
        outputMapping: { 'x-weft': { part: 'assignments', over: 'result' } },
      },
    },
  });
  expect(types.condition).toMatchObject({ flow: 'CHOOSE', result: null });
  expect(Object.keys(types.human.result)).toContain('approved');
  expect(types.llm.result).toHaveProperty('output');
  expect(types.loop.configSchema.properties.body['x-weft']).toEqual({ part: 'body' });
});
