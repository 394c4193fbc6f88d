import { expect } from 'vitest';
import { runTool } from '../support/calls.js';
import { chain } from '../support/flows.js';
import { test } from '../support/weft.js';

const options = { signal: new AbortController().signal, idempotencyKey: 'k' };
const toolFlow = (toolName) =>
  chain([
    { id: 'call', type: 'tool', toolName },
    { id: 'done', type: 'end' },
  ]);

test("a tenant's own tool wins over a global one, for that tenant alone", async ({ weft, stranger, tools }) => {
  tools.route('/:whose', ({ path }) => path);
  await weft.operator.registerTool(tools.tool('shared', 'GET /global'));
  expect((await runTool(weft, 'shared')).result).toBe('/global');

  await weft.registerTool(tools.tool('shared', 'GET /own'));

  expect((await runTool(weft, 'shared')).result).toBe('/own');
  expect((await runTool(stranger, 'shared')).result).toBe('/global');
});

test("another tenant's tool is unknown, to the checks and to a run", async ({ server, weft, stranger, tools }) => {
  await weft.registerTool(tools.tool('ours', 'GET /data'));

  const { draft } = await (await stranger.create(toolFlow('ours'))).read();
  const calling = server.services.capabilities.portsFor(stranger.tenantId).tools.call('ours', {}, options);

  expect(draft.diagnostics).toMatchObject([{ code: 'CAPABILITY_UNKNOWN' }]);
  await expect(calling).rejects.toMatchObject({ code: 'CAPABILITY_UNKNOWN' });
});

test('the checks know which inputs a URL needs', async ({ weft, tools }) => {
  await weft.registerTool(tools.tool('lookup', 'GET /orders/{orderId}'));

  const { draft } = await (await weft.create(toolFlow('lookup'))).read();

  expect(draft.diagnostics).toMatchObject([{ code: 'INPUT_MISSING', message: expect.stringContaining('orderId') }]);
});

test('a name is taken once per kind, by a tenant or by the operator', async ({ weft, tools, model }) => {
  for (const owner of [weft, weft.operator]) {
    await owner.registerTool(tools.tool('once', 'GET /data'));
    await owner.registerModel(model.model('once'));

    await expect(owner.registerTool(tools.tool('once', 'GET /other'))).rejects.toMatchObject({ code: 'NAME_TAKEN' });
  }
});

test('a hold of a run reads a tool once', async ({ server, weft, tools }) => {
  tools.route('/data', {});
  await weft.registerTool(tools.tool('data', 'GET /data'));
  const ports = server.services.capabilities.portsFor(weft.tenantId);
  await ports.tools.describe('data');

  await server.inspect((tx) => tx.capability.deleteMany({ where: { tenantId: weft.tenantId } }));

  await expect(ports.tools.call('data', {}, options)).resolves.toEqual({});
  await expect(server.services.capabilities.portsFor(weft.tenantId).tools.describe('data')).rejects.toThrow('No tool');
});

test.for([
  ['name', { name: ' padded' }],
  ['inputSchema', { inputSchema: { type: 'text' } }],
  ['outputSchema', { outputSchema: { $ref: 'order.json' } }],
  ['http', { http: null }],
  ['http.method', {}, { method: 'FETCH' }],
  ['http.url', {}, { url: 'ftp://hunter2@shop.example/' }],
  ['http.url', {}, { url: 'https://{shop}.example/?key=hunter2' }],
  ['http.url', {}, { url: 'https://shop.example/{{id}}' }],
  ['http.headers', {}, { headers: { 'Authorization: hunter2': '' } }],
  ['http.headers', {}, { headers: { Host: 'hunter2' } }],
  ['http.headers.X-Key', {}, { headers: { 'X-Key': 'hunter2\r\nX-Other: 1' } }],
])('a tool with a bad %s is refused, and no secret is quoted', async ([path, tool, http], { weft }) => {
  const input = { name: 'bad', http: { method: 'GET', url: 'https://shop.example/', ...http }, ...tool };

  const { userErrors } = await weft.attempt('toolRegister', input);

  expect(userErrors).toMatchObject([{ code: 'INPUT_INVALID', path }]);
  expect(userErrors[0].message).not.toContain('hunter2');
});

test.for([
  ['baseUrl', { baseUrl: 'localhost:11434' }],
  ['apiKey', { apiKey: 'two\nlines' }],
  ['outputUsdPerMillion', { inputUsdPerMillion: 1 }],
  ['inputUsdPerMillion', { inputUsdPerMillion: -1, outputUsdPerMillion: 1 }],
])('a model with a bad %s is refused', async ([path, fields], { weft, model }) => {
  await expect(weft.registerModel(model.model('bad', fields))).rejects.toMatchObject({ code: 'INPUT_INVALID', path });
});
