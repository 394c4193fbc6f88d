import { expect } from 'vitest';
import { mutationText } from '../support/client.js';
import { echoFlow } from '../support/flows.js';
import { testWith } from '../support/weft.js';

const test = testWith({ limits: { requestBytes: 200_000, irBytes: 50_000, irNodes: 20 } });

const stateSchema = { value: { type: 'any' }, count: { type: 'integer' } };
const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));

function countRows(server) {
  const tables = ['tenant', 'workspace', 'apiKey', 'capability', 'workflow', 'version', 'program', 'run', 'auditEntry'];
  return server.inspect(async (tx) => {
    const counts = {};
    for (const table of tables) counts[table] = await tx[table].count();
    return counts;
  });
}

const refusals: [string, object, string, string][] = [
  ['workspaceCreate', { name: 'Main' }, 'ALREADY_EXISTS', 'name'],
  ['workspaceCreate', { name: ' ' }, 'INPUT_INVALID', 'name'],
  ['workspaceCreate', { name: 'a\0b' }, 'INPUT_INVALID', 'name'],
  ['workspaceCreate', { name: '\ud800' }, 'INPUT_INVALID', 'name'],
  ['workspaceCreate', { name: 'x'.repeat(10_000) }, 'INPUT_INVALID', 'name'],
  ['apiKeyCreate', { name: 'a', role: 'constructor' }, 'INPUT_INVALID', 'role'],
  ['apiKeyCreate', { name: 'a', role: 'viewer', workspaceId: '\0' }, 'NOT_FOUND', 'workspaceId'],
  ['apiKeyCreate', { name: 'a', role: 'viewer', workspaceId: '' }, 'NOT_FOUND', 'workspaceId'],
  ['apiKeyRevoke', { apiKeyId: '\0' }, 'NOT_FOUND', 'apiKeyId'],
  ['toolRegister', { name: '\0' }, 'INPUT_INVALID', 'name'],
  ['toolRegister', { name: 'a', inputSchema: { maximum: 2 ** 63 } }, 'INPUT_INVALID', 'inputSchema.maximum'],
  ['workflowCreate', { ir: 'text' }, 'IR_INVALID', 'ir.id'],
  ['workflowCreate', { ir: { id: 'a\0' } }, 'INPUT_INVALID', 'ir.id'],
  ['workflowCreate', { ir: { id: 'a', name: 'x'.repeat(60_000) } }, 'LIMIT_EXCEEDED', 'ir'],
  ['workflowCreate', { ir: { id: 'a', nodes: Array(21).fill({}) } }, 'LIMIT_EXCEEDED', 'ir.nodes'],
  ['workflowDraftSave', { ir: nested(101), expectedRevision: 1 }, 'LIMIT_EXCEEDED', 'ir'],
  ['workflowDraftSave', { ir: { a: [2 ** 53] }, expectedRevision: 1 }, 'INPUT_INVALID', 'ir.a.0'],
  ['workflowPublish', { notes: '\0' }, 'INPUT_INVALID', 'notes'],
  ['workflowPublish', { version: '1.0.0\0' }, 'INPUT_INVALID', 'version'],
  ['runStart', { workflowId: '\0' }, 'NOT_FOUND', 'workflowId'],
  ['runStart', { version: '\0' }, 'NOT_FOUND', 'version'],
  ['runStart', { version: '1.0.0', draft: true }, 'INPUT_INVALID', 'version'],
  ['runStart', { idempotencyKey: '\0' }, 'INPUT_INVALID', 'idempotencyKey'],
  ['runStart', { waitMs: -1 }, 'INPUT_INVALID', 'waitMs'],
  ['runStart', { mocks: {} }, 'INPUT_INVALID', 'mocks'],
  ['runStart', { draft: true, mocks: [] }, 'INPUT_INVALID', 'mocks'],
  ['runStart', { draft: true, input: { count: 'many' } }, 'INPUT_INVALID', 'input.count'],
  ['runStart', { input: { other: 1 } }, 'INPUT_INVALID', 'input.other'],
  ['runStart', { input: 'text' }, 'INPUT_INVALID', 'input'],
  ['runCancel', { runId: '\0' }, 'NOT_FOUND', 'runId'],
  ['approvalDecide', { approvalId: '\0', approved: true }, 'NOT_FOUND', 'approvalId'],
];

test('bad input is refused with its place, and leaves nothing behind', async ({ server, weft }) => {
  const { id: workflowId } = await weft.publish(echoFlow({ stateSchema }));
  const targets = {
    workflowCreate: { workspaceId: weft.workspaceId },
    workflowDraftSave: { workflowId },
    workflowPublish: { workflowId },
    runStart: { workflowId },
  };
  const before = await countRows(server);

  for (const [name, input, code, path] of refusals) {
    const { userErrors } = await weft.attempt(name, { ...targets[name], ...input });
    expect.soft(userErrors, `${name} with a bad ${path}`).toMatchObject([{ code, path }]);
  }

  expect(await countRows(server)).toEqual(before);
  expect((await weft.workflow({ id: workflowId }).read()).draft.revision).toBe(1);
});

test('a tenant with a bad or taken slug is not created, nor is its key', async ({ server, weft }) => {
  const create = (slug) => weft.operator.mutate('tenantCreate', { slug, name: 'Acme' });
  await create('acme');
  const before = await countRows(server);

  await expect(create('acme')).rejects.toMatchObject({ code: 'ALREADY_EXISTS', path: 'slug' });
  await expect(create('Acme\0')).rejects.toMatchObject({ code: 'INPUT_INVALID', path: 'slug' });
  expect(await countRows(server)).toEqual(before);
});

test('an id that no row could have is simply not found', async ({ weft }) => {
  const query = 'query ($id: ID!) { workspace(id: $id) { id } workflow(id: $id) { id } run(id: $id) { id } }';

  for (const id of ['\0', '\ud800', '', "' OR 1=1 --"]) {
    expect(await weft.query(query, { id })).toEqual({ workspace: null, workflow: null, run: null });
  }
  const events = weft.run({ id: '\0' }).events();
  await expect(events).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test.for(['9007199254740993', '-9007199254740993', '1e999'])(
  '%s is refused, never rounded',
  async (number, { weft }) => {
    const { id } = await weft.publish(echoFlow({ stateSchema }));
    const variables = `{ "input": { "workflowId": "${id}", "input": { "value": { "deep": [${number}] } } } }`;
    const literal = `{ workflowId: "${id}", input: { count: ${number} } }`;

    const sent = await weft.post(`{ "query": ${JSON.stringify(mutationText('runStart'))}, "variables": ${variables} }`);
    const written = await weft.query(`mutation { runStart(input: ${literal}) { userErrors { path } } }`);

    expect((await sent.json()).data.runStart.userErrors).toMatchObject([
      { path: expect.stringMatching(/^input.value/) },
    ]);
    expect(written.runStart.userErrors).toEqual([{ path: 'input.count' }]);
  },
);

test('`__proto__`, `constructor` and NUL in JSON come back as they were sent', async ({ weft }) => {
  const text = '{"__proto__":{"a":"x\\u0000y"},"constructor":{"prototype":"\\ud800"}}';
  const ir = echoFlow({ stateSchema: { value: { type: 'any', description: 'a\0b' } } });
  const workflow = await weft.publish(ir);

  const run = await workflow.start({ value: JSON.parse(text) });
  const { runStart } = await weft.query(
    `mutation ($absent: JSON) {
      runStart(input: { workflowId: "${workflow.id}", input: { value: { __proto__: [1.5, $absent] } } }) { run { input } }
    }`,
  );

  expect(JSON.stringify((await run.output()).value)).toBe(text);
  expect(JSON.stringify(runStart.run.input)).toBe('{"value":{"__proto__":[1.5,null]}}');
  expect((await workflow.read()).draft.ir).toEqual(ir);
  expect((await workflow.save(JSON.parse(text))).ir).toEqual(JSON.parse(text));
});

test('a body that is too large or is not JSON is refused, saying why', async ({ weft }) => {
  const large = await weft.post(JSON.stringify({ query: ' '.repeat(200_000) }));
  const malformed = await weft.post('{');

  expect([large.status, malformed.status]).toEqual([413, 400]);
  expect((await large.json()).errors).toMatchObject([{ message: expect.stringContaining('200000 bytes') }]);
  expect((await malformed.json()).errors).toMatchObject([{ message: expect.stringContaining('JSON') }]);
});

test.for([
  ['in Windows-1252', Buffer.from('{"name":"Gr\xF6\xDFe"}', 'latin1'), 'not text in UTF-8'],
  ['with a key twice', Buffer.from('{"name":"a","name":"b"}'), 'the key "name" twice'],
] as const)('a request %s is refused, and not misread', async ([, input, cause], { server, weft }) => {
  const opening = `{"query":${JSON.stringify(mutationText('workspaceCreate'))},"variables":{"input":`;
  const before = await countRows(server);

  const response = await weft.post(Buffer.concat([Buffer.from(opening), input, Buffer.from('}}')]));

  expect(response.status).toBe(400);
  expect((await response.json()).errors).toMatchObject([{ message: expect.stringContaining(cause) }]);
  expect(await countRows(server)).toEqual(before);
});
