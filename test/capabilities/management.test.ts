import { expect } from 'vitest';
import { findBreak } from '../../src/capabilities/registry/breaks.js';
import { runTool } from '../support/calls.js';
import { chain, echoFlow } from '../support/flows.js';
import { reply } from '../support/tool-server.js';
import { test } from '../support/weft.js';

const done = { id: 'done', type: 'end' };
const using = (toolName, before = []) => chain([...before, { id: 'call', type: 'tool', toolName }, done]);
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const text = { type: 'string' };
const inUse = (message) => ({ code: 'IN_USE', message: expect.stringMatching(message) });

test("a list has the tenant's own and the global ones, and the operator's only the global", async ({
  weft,
  stranger,
  tools,
}) => {
  await weft.operator.registerTool(tools.tool('listedForAll', 'GET /a'));
  await weft.registerTool(tools.tool('listedForUs', 'POST /b'));
  const listed = async (caller) =>
    (await caller.query('{ tools { nodes { name global } } }')).tools.nodes.filter(({ name }) =>
      name.startsWith('listed'),
    );
  const global = { name: 'listedForAll', global: true };

  expect(await listed(weft)).toEqual([{ name: 'listedForUs', global: false }, global]);
  expect([await listed(stranger), await listed(weft.operator)]).toEqual([[global], [global]]);
});

test('an update keeps what it leaves out, secrets too', async ({ weft, tools }) => {
  tools.route('/:version', ({ path }) => path);
  const { id } = await weft.registerTool(
    tools.tool('data', 'GET /v1', { description: 'Data', headers: { 'x-key': 'k1' } }),
  );

  const input = { toolId: id, http: { url: `${tools.url}/v2` } };
  expect((await weft.mutate('toolUpdate', input, 'tool { description }')).tool.description).toBe('Data');

  expect((await runTool(weft, 'data')).result).toBe('/v2');
  expect(tools.calls.at(-1).headers['x-key']).toBe('k1');
});

test('credentials never follow an update to another server', async ({ weft, model, tools }) => {
  const { id: modelId } = await weft.registerModel(model.model('keyed', { apiKey: 'sk-first' }));

  await expect(weft.mutate('modelUpdate', { modelId, baseUrl: tools.url })).rejects.toMatchObject({ path: 'apiKey' });

  await weft.mutate('modelUpdate', { modelId, baseUrl: tools.url, apiKey: null });
  await weft.mutate('modelTry', { modelId });
  expect(JSON.stringify(tools.calls.map(({ headers }) => headers))).not.toContain('sk-first');
  expect(tools.calls).toHaveLength(1);
});

test('a trial gives the result, or the error that a step would show', async ({ weft, tools, model }) => {
  tools.route('/orders/:id', ({ path }) => (path.endsWith('1') ? { total: 5 } : reply(404, 'No such order')));
  const { id: toolId } = await weft.registerTool(tools.tool('order', 'GET /orders/{id}'));
  const { id: modelId } = await weft.operator.registerModel(model.model('tried'));
  const trial = async (caller, name, input) =>
    (await caller.mutate(name, input, 'trial { result error { code } }')).trial;
  model.script('ok');

  expect(await trial(weft, 'toolTry', { toolId, input: { id: 1 } })).toEqual({ result: { total: 5 }, error: null });
  expect(await trial(weft, 'toolTry', { toolId, input: { id: 2 } })).toEqual({
    result: null,
    error: { code: 'HTTP_ERROR' },
  });
  expect(await trial(weft.operator, 'modelTry', { modelId })).toMatchObject({ result: { text: 'ok' } });
});

test('a tool cannot go while a live version or an unfinished run uses it', async ({ weft, tools }) => {
  const { id: toolId } = await weft.registerTool(tools.tool('pay', 'POST /pay'));
  const workflow = await weft.publish(using('pay', [{ id: 'review', type: 'human' }]));
  const run = await workflow.start().untilWaiting();
  const remove = () => weft.mutate('toolDelete', { toolId }, 'deletedId');

  await expect(remove()).rejects.toMatchObject(inUse(`flow 1.0.0.*${run.id}`));
  await workflow.publish(echoFlow({ id: 'flow' }));
  await expect(remove()).rejects.toMatchObject(inUse(`used by 1 unfinished run \\(${run.id}\\)`));
  await run.cancel();
  expect((await remove()).deletedId).toBe(toolId);
});

test("a live parent uses what its child's version does, after the child has moved on", async ({ weft, tools }) => {
  const { id: toolId } = await weft.registerTool(tools.tool('pay', 'POST /pay'));
  const child = await weft.publish(using('pay'));
  await weft.publish(chain([{ id: 'call', type: 'subgraph', workflow: 'flow' }, done], { id: 'parent' }));
  await child.publish(echoFlow({ id: 'flow' }));

  await expect(weft.mutate('toolDelete', { toolId })).rejects.toMatchObject(inUse('parent 1.0.0'));
});

test('a schema in use may widen but not break, nor be shadowed by one that would', async ({ weft, tools }) => {
  const { id: toolId } = await weft.registerTool(tools.tool('own', 'POST /a', { inputSchema: object({ a: text }) }));
  await weft.operator.registerTool(tools.tool('shadowed', 'POST /a'));
  await weft.publish(using('own', [{ id: 'first', type: 'tool', toolName: 'shadowed' }]));
  const inputSchema = object({ a: text, b: text }, { required: ['b'] });

  await weft.mutate('toolUpdate', { toolId, inputSchema: object({ a: text, b: text }) });
  await expect(weft.mutate('toolUpdate', { toolId, inputSchema })).rejects.toMatchObject(
    inUse('`input.b` is required'),
  );
  await expect(weft.registerTool(tools.tool('shadowed', 'POST /a', { inputSchema }))).rejects.toMatchObject(
    inUse('flow'),
  );
});

test('only the operator changes a global tool, and learns no more than how many use it', async ({
  weft,
  stranger,
  tools,
}) => {
  const { id: toolId } = await weft.operator.registerTool(tools.tool('counted', 'GET /a'));
  await stranger.registerTool(tools.tool('counted', 'GET /b'));
  for (const tenant of [weft, stranger]) await tenant.publish(using('counted'));

  await expect(weft.mutate('toolDelete', { toolId })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(weft.operator.mutate('toolDelete', { toolId })).rejects.toMatchObject(
    inUse(/used by 1 live version\.$/),
  );
});

test.for([
  ['inputSchema', undefined, object({ a: text }), undefined],
  [
    'inputSchema',
    object({ a: { type: 'integer', maximum: 5 } }),
    object({ a: { type: 'number', maximum: 9 } }),
    undefined,
  ],
  ['inputSchema', object({ a: text }), object({ a: { ...text, description: 'A' } }), undefined],
  ['inputSchema', object({ a: text }), object({ a: { type: 'number' } }), '`input.a` takes fewer values'],
  ['inputSchema', object({ a: { enum: [1, 2] } }), object({ a: { enum: [1] } }), '`input.a` takes fewer values'],
  [
    'inputSchema',
    object({ a: text }),
    object({ a: { ...text, maxLength: 3 } }),
    '`input.a` has a stricter `maxLength`',
  ],
  [
    'inputSchema',
    object({}),
    object({}, { additionalProperties: false }),
    '`input` refuses keys that it does not list',
  ],
  ['outputSchema', object({ a: text }), object({ a: text, b: text }), undefined],
  ['outputSchema', object({ a: text }), object({ b: text }), '`output.a` is gone'],
  ['outputSchema', object({ a: text }, { required: ['a'] }), object({ a: text }), '`output.a` may be missing'],
  ['outputSchema', { items: { enum: [1] } }, { items: { enum: [1, 2] } }, '`output[]` may have other values'],
])('%s from %j to %j breaks: %s', ([key, before, after, broken]) => {
  expect(findBreak({ [key]: before }, { [key]: after })).toBe(broken);
});
