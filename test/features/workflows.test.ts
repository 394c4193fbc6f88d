import { expect } from 'vitest';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

const broken = () => chain([{ id: 'lost', type: 'assign', set: { a: 1 }, next: 'nowhere' }]);
const saying = (word, rest = {}) => chain([{ id: 'done', type: 'end', output: { word } }], rest);
const versionsOf = async (workflow) => (await workflow.read('versions { nodes { version ir notes } }')).versions.nodes;

test('a draft is saved whatever its diagnostics, but is neither published nor run', async ({ weft }) => {
  const workflow = await weft.create(broken());
  const { draft } = await workflow.read();
  const problem = expect.objectContaining({ code: 'EDGE_TARGET_UNKNOWN', nodeId: 'lost' });
  expect(draft).toEqual({ ir: broken(), revision: 1, diagnostics: expect.arrayContaining([problem]) });

  const selection = 'version { id } diagnostics { code nodeId }';
  expect(await weft.attempt('workflowPublish', { workflowId: workflow.id }, selection)).toMatchObject({
    version: null,
    diagnostics: expect.arrayContaining([problem]),
    userErrors: [{ code: 'DRAFT_INVALID' }],
  });
  await expect(workflow.start({}, { draft: true })).rejects.toThrow(/DRAFT_INVALID.*nowhere/);
  await expect(workflow.start()).rejects.toMatchObject({ code: 'NOT_PUBLISHED' });

  for (const ir of ['text', [], { nodes: 5 }]) {
    expect(await workflow.save(ir)).toMatchObject({ ir, diagnostics: expect.arrayContaining([expect.anything()]) });
  }
});

test("a check knows the tenant's capabilities", async ({ weft, stranger, tools }) => {
  const ir = chain([
    { id: 'call', type: 'tool', toolName: 'ping' },
    { id: 'done', type: 'end' },
  ]);
  const check = (caller) =>
    caller.query('query ($id: ID!, $ir: JSON!) { workflowCheck(workspaceId: $id, ir: $ir) { code nodeId } }', {
      id: caller.workspaceId,
      ir,
    });
  await weft.registerTool(tools.tool('ping', 'GET /ping'));

  expect(await check(weft)).toEqual({ workflowCheck: [] });
  expect(await check(stranger)).toEqual({ workflowCheck: [{ code: 'CAPABILITY_UNKNOWN', nodeId: 'call' }] });
});

test('of several saves from one revision, exactly one is kept', async ({ weft }) => {
  const workflow = await weft.create(saying('first'));
  const save = (word) =>
    weft.attempt('workflowDraftSave', { workflowId: workflow.id, ir: saying(word), expectedRevision: 1 });
  const words = ['a', 'b', 'c', 'd', 'e', 'f'];

  const codes = (await Promise.all(words.map(save))).map(({ userErrors }) => userErrors[0]?.code ?? 'saved');

  expect(codes.toSorted()).toEqual([...Array(5).fill('DRAFT_STALE'), 'saved']);
  expect((await workflow.read()).draft).toMatchObject({ revision: 2, ir: saying(words[codes.indexOf('saved')]) });
});

test('the name follows the draft, and the key stays', async ({ weft }) => {
  const workflow = await weft.create(echoFlow());
  await workflow.save(echoFlow({ id: 'other', name: 'Renamed' }));

  expect(await workflow.read('key name')).toEqual({ key: 'echo', name: 'Renamed' });
  await expect(weft.create(echoFlow())).rejects.toMatchObject({ code: 'ALREADY_EXISTS', path: 'ir.id' });
  await weft.create(echoFlow(), { workspaceId: await weft.createWorkspace() });
});

test("a version's number is the one asked for, else the IR's if it is new, else the next", async ({ weft }) => {
  const workflow = await weft.create(saying('a'));

  expect(await workflow.publish()).toBe('1.0.0');
  expect(await workflow.publish(saying('b', { version: '1.9.0' }))).toBe('1.9.0');
  expect(await workflow.publish()).toBe('1.9.1');
  expect(await workflow.publish(undefined, { version: '1.10.0' })).toBe('1.10.0');
  expect(await workflow.publish(undefined, { version: '0.5.0' })).toBe('0.5.0');
  expect(await workflow.publish()).toBe('1.10.1');
  await expect(workflow.publish(undefined, { version: '1.9.0' })).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
  await expect(workflow.publish(undefined, { version: 'two' })).rejects.toMatchObject({ path: 'version' });
});

test('publishes at the same moment get a number each, and the last is live', async ({ weft }) => {
  const workflow = await weft.create(saying('a'));

  const numbers = await Promise.all([1, 2, 3, 4].map(() => workflow.publish()));

  expect(numbers.toSorted()).toEqual(['1.0.0', '1.0.1', '1.0.2', '1.0.3']);
  expect((await workflow.read()).liveVersion).toEqual({ version: '1.0.3' });
});

test('a version stays as it was published, and can be run by its number', async ({ weft }) => {
  const workflow = await weft.publish(saying('old'));
  await workflow.publish(saying('new'), { notes: 'Newer' });
  await workflow.save(saying('draft'));

  expect(await versionsOf(workflow)).toEqual([
    { version: '1.0.1', ir: saying('new'), notes: 'Newer' },
    { version: '1.0.0', ir: saying('old'), notes: null },
  ]);
  expect(await workflow.start().output()).toEqual({ word: 'new' });
  expect(await workflow.start({}, { version: '1.0.0' }).output()).toEqual({ word: 'old' });
  const trial = await workflow.start({}, { draft: true }).untilFinished();
  expect(await trial.read('output ir version { id }')).toEqual({
    output: { word: 'draft' },
    ir: saying('draft'),
    version: null,
  });
});

test('a paused run finishes on the version it started on', async ({ weft }) => {
  const workflow = await weft.publish(approvalFlow({ answer: 'old' }));
  const run = await workflow.start().untilWaiting();
  await workflow.publish(approvalFlow({ answer: 'new' }));

  await run.approve();

  expect(await run.output()).toEqual({ answer: 'old' });
});

test("the input schema is the live version's, and leaves out what a caller may not set", async ({ weft }) => {
  const stateSchema = { value: { type: 'string', required: true }, limit: { type: 'number', default: 5 } };
  const workflow = await weft.create(echoFlow({ stateSchema }));
  expect((await workflow.read()).inputSchema).toBeNull();

  await workflow.publish();
  await workflow.save(echoFlow());

  const { inputSchema } = await workflow.read();
  expect(inputSchema.required).toEqual(['value']);
  expect(Object.keys(inputSchema.properties)).toEqual(['value']);
});

test('an IR has an input schema before it is saved, whatever its errors', async ({ weft }) => {
  const schemaOf = async (ir) =>
    (await weft.query('query ($ir: JSON!) { workflowInputSchema(ir: $ir) }', { ir })).workflowInputSchema;
  const stateSchema = { value: { type: 'string', required: true, scope: 'conversation' } };
  const ir = echoFlow({ stateSchema });

  const schema = await schemaOf({ ...ir, nodes: [...ir.nodes, { id: 'unfinished', type: 'llm' }] });

  expect(schema.properties).toEqual({ value: { type: 'string', 'x-weft': { scope: 'conversation' } } });
  expect(schema).toEqual((await (await weft.publish(ir)).read()).inputSchema);
  expect((await schemaOf('no workflow')).properties).toEqual({});
});
