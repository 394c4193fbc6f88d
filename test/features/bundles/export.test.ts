import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { writeBundle } from '../../../src/features/bundles/export/write-bundle.js';
import { readDocument } from '../../../src/ir/text/read-document.js';
import { registerAgent } from '../../support/agents.js';
import { calling, exportOf, importInto, previewOf, saying } from '../../support/bundles.js';
import { chain } from '../../support/flows.js';
import { startMcpServer } from '../../support/mcp-server.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { ...defaultLimits, bundleVersions: 6 } });

/** `top` runs three versions of `leaf`: a pinned one, the live one, and the one that was live when `mid` was published. */
async function publishFamily(weft) {
  const leaf = await weft.publish(saying('leaf', 'one'));
  await leaf.publish(saying('leaf', 'two'));
  await weft.publish(calling('mid', { leaf: { workflow: 'leaf' } }));
  await leaf.publish(saying('leaf', 'unused'));
  await leaf.publish(saying('leaf', 'four'));
  await leaf.save(saying('leaf', 'only a draft'));
  const helper = await weft.publish(saying('helper', 'help'), { workspaceId: await weft.createWorkspace() });
  await registerAgent(weft, 'helper', { workflowId: helper.id });
  const callees = {
    old: { workflow: 'leaf', version: '1.0.0' },
    mid: { workflow: 'mid' },
    now: { workflow: 'leaf' },
    help: { agent: 'helper' },
  };
  return { top: await weft.publish(calling('top', callees)), leaf };
}

test.for(['JSON', 'YAML'])(
  'a family moves as %s, and runs and exports the same',
  async (syntax, { weft, stranger }) => {
    const { top, leaf } = await publishFamily(weft);
    for (const name of ['b', 'a']) await weft.mutate('caseSave', { workflowId: top.id, definition: { name } });
    await weft.mutate('caseSave', { workflowId: leaf.id, definition: { name: 'of the leaf' } });

    const text = await exportOf(weft, top, { syntax });
    const { workflow, diagnostics, report } = await importInto(stranger, text);

    expect(diagnostics).toEqual([]);
    expect(report.changes).toMatchObject([
      { name: 'top', action: 'CREATE', cases: 2 },
      { name: 'helper', kind: 'workflow', versions: ['1.0.0'] },
      { name: 'leaf', versions: ['1.0.0', '1.0.1', '1.0.3'], cases: 1 },
      { name: 'mid' },
      { name: 'helper', kind: 'agent' },
    ]);
    expect(await exportOf(stranger, workflow, { syntax })).toBe(text);
    const moved = stranger.workflow(workflow);
    expect(await moved.read('liveVersion { version }')).toEqual({ liveVersion: null });
    await moved.publish();
    expect(await moved.start().output()).toEqual({
      old: { says: 'one' },
      mid: { leaf: { says: 'two' } },
      now: { says: 'four' },
      help: { says: 'help' },
    });
    expect(await exportOf(stranger, workflow, { syntax, version: 'live' })).toBe(text);
  },
);

test('a version keeps the children that it was published with', async ({ weft }) => {
  const leaf = await weft.publish(saying('leaf', 'old'));
  const top = await weft.publish(calling('top', { leaf: { workflow: 'leaf' } }));
  await leaf.publish(saying('leaf', 'new'));

  const childOf = async (version) => JSON.parse(await exportOf(weft, top, { version })).children[0];

  expect(await childOf('live')).toMatchObject({ live: '1.0.0', versions: [{ ir: saying('leaf', 'old') }] });
  expect(await childOf('1.0.0')).toEqual(await childOf('live'));
  expect(await childOf('draft')).toMatchObject({ live: '1.0.1', versions: [{ ir: saying('leaf', 'new') }] });
  await expect(childOf('2.0.0')).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('a version whose child has been deleted says so', async ({ weft }) => {
  const leaf = await weft.publish(saying('leaf', 'old'));
  const top = await weft.publish(calling('top', { leaf: { workflow: 'leaf' } }));
  await top.publish(saying('top', 'alone'));
  await weft.mutate('workflowDelete', { workflowId: leaf.id });

  await expect(exportOf(weft, top, { version: '1.0.0' })).rejects.toThrow('"leaf", which has been deleted');
});

test("an agent's workflow from another workspace gets a free key, unless the caller cannot read it", async ({
  weft,
  stranger,
}) => {
  const away = { workspaceId: await weft.createWorkspace() };
  await weft.publish(saying('leaf', 'here'));
  await weft.publish(saying('leaf', 'private'), away);
  const helper = await weft.publish(calling('top', { leaf: { workflow: 'leaf' } }), away);
  await registerAgent(weft, 'helper', { workflowId: helper.id });
  const top = await weft.publish(calling('top', { help: { agent: 'helper' }, own: { workflow: 'leaf' } }));

  const text = await exportOf(weft, top);
  const moved = stranger.workflow((await importInto(stranger, text)).workflow);
  const confined = await exportOf(await weft.as('configurator', { workspaceId: weft.workspaceId }), top);

  expect(JSON.parse(text).children.map(({ key }) => key)).toEqual(['leaf', 'leaf_2', 'top_2']);
  expect(await moved.start({}, { draft: true }).output()).toEqual(await top.start().output());
  expect(await exportOf(stranger, moved)).toBe(text);
  expect(confined).not.toContain('private');
  expect(JSON.parse(confined).capabilities).toMatchObject([{ name: 'helper', leftOut: ['workflowId'] }]);
});

test('a workflow that answers for an agent that it calls moves too', async ({ weft, stranger }) => {
  const top = await weft.publish(saying('top', 'base'));
  await registerAgent(weft, 'self', { workflowId: top.id });
  await top.save(calling('top', { again: { agent: 'self' } }));

  const text = await exportOf(weft, top);
  const moved = stranger.workflow((await importInto(stranger, text)).workflow);

  expect(await moved.start({}, { draft: true }).output()).toEqual({ again: { says: 'base' } });
  expect(await exportOf(stranger, moved)).toBe(text);
});

test('capabilities are described well enough to register them again, with no address or secret', async ({
  weft,
  stranger,
}) => {
  const mcp = await startMcpServer([{ name: 'find' }]);
  onTestFinished(() => mcp.close());
  const url = 'https://hidden:hidden@hidden.example/hidden?key=hidden';
  const http = { url, headers: { 'x-hidden': 'hidden' } };
  const prices = { inputUsdPerMillion: 1, outputUsdPerMillion: 2 };
  const model = { provider: 'ANTHROPIC', model: 'large', baseUrl: url, apiKey: 'hidden', ...prices };
  const secrets = {
    shared: model,
    lookup: { http: { ...http, url: `${url}&id={id}` } },
    crm: { http: { ...http, url: `${mcp.url}/hidden` } },
    remote: { http },
    api: { http: { baseUrl: url, headers: http.headers } },
    db: { postgres: { url: 'postgres://hidden:hidden@hidden.example/hidden' } },
    mail: { smtp: { host: 'hidden.example', user: 'hidden', password: 'hidden', from: 'hidden@hidden.example' } },
    hook: { webhook: { ...http, secret: 'hidden-hidden-hidden' } },
  };
  await weft.operator.registerModel({ name: 'shared', ...model });
  const inputSchema = { type: 'object', properties: { id: { type: 'string' } } };
  const parameters = [{ input: 'trace', in: 'HEADER' }];
  await weft.registerTool({
    name: 'lookup',
    inputSchema,
    http: { method: 'POST', parameters, ...secrets.lookup.http },
  });
  await weft.mutate('mcpServerRegister', { name: 'crm', ...secrets.crm });
  await registerAgent(weft, 'remote', { description: 'Far away', ...secrets.remote });
  for (const name of ['api', 'mail', 'hook']) await weft.mutate('connectionRegister', { name, ...secrets[name] });
  await weft.mutate('connectionRegister', { name: 'db', postgres: { ...secrets.db.postgres, allowWrites: true } });
  await weft.mutate('knowledgeBaseCreate', { name: 'manuals', chunkSize: 500 });
  const workflow = await weft.publish(
    chain([
      { id: 'ask', type: 'llm', model: 'shared', promptTemplate: 'Hi', tools: ['lookup', 'crm_find', 'fileWrite'] },
      { id: 'search', type: 'rag', knowledgeBase: 'manuals', query: 'Hi' },
      { id: 'help', type: 'agent', agent: 'remote' },
      { id: 'get', type: 'http', connection: 'api', path: '/' },
      { id: 'read', type: 'sql', connection: 'db', query: 'SELECT 1' },
      { id: 'mail', type: 'notify', connection: 'mail', to: 'a@example.com', subject: 'Hi', message: 'Hi' },
      { id: 'hook', type: 'notify', connection: 'hook', message: 'Hi' },
    ]),
  );

  const text = await exportOf(weft, workflow);

  expect(text).not.toMatch(/hidden|127\.0\.0\.1|_[\da-z]{20}|\d{4}-\d\d-\d\d/i);
  expect(JSON.parse(text).capabilities).toEqual(
    expect.arrayContaining([
      {
        kind: 'model',
        name: 'shared',
        registration: { provider: 'ANTHROPIC', model: 'large', ...prices },
        leftOut: ['baseUrl', 'apiKey'],
      },
      { kind: 'tool', name: 'crm_find', source: 'MCP', mcpServer: 'crm' },
      { kind: 'tool', name: 'fileWrite', source: 'BUILT_IN' },
      expect.objectContaining({ name: 'lookup', urlInputs: ['id'] }),
    ]),
  );
  const { missing } = await previewOf(stranger, text);
  expect(missing.map(({ name }) => name).join(' ')).toBe('remote api db hook mail manuals crm crm_find lookup');
  for (const { kind, name, description } of missing.filter((one) => one.description.registration)) {
    const input = { name, ...description.registration };
    for (const [group, given] of Object.entries(secrets[name] ?? {})) input[group] = { ...input[group], ...given };
    await stranger.mutate(kind === 'knowledgeBase' ? 'knowledgeBaseCreate' : `${kind}Register`, input);
  }
  const imported = await importInto(stranger, text);
  expect(imported).toMatchObject({ diagnostics: [], report: { missing: [] } });
  expect(await exportOf(stranger, imported.workflow)).toBe(text);
});

test('a credential that was typed into a node stops the export, and is not quoted', async ({ weft }) => {
  const url = 'https://example.com/a';
  const flow = (request) => chain([{ id: 'get', type: 'http', url, ...request }]);
  const workflow = await weft.create(flow({}));
  const typed = [
    { headers: { Authorization: 'Bearer hidden-12345' } },
    { query: { api_key: { $literal: 'hidden-12345' } } },
    { url: 'https://user:hidden@example.com/' },
    { url: `${url}?q={{ q }}&access_token=hidden-12345` },
  ];

  for (const request of typed) {
    await workflow.save(flow(request));
    await expect(exportOf(weft, workflow)).rejects.toMatchObject({
      code: 'SECRET_IN_WORKFLOW',
      message: expect.stringMatching(/^(?!.*hidden).*"get"/),
    });
  }
  const headers = {
    Authorization: 'Bearer {{ token }}',
    'X-Api-Key': '$.customer.key',
    'Idempotency-Key': 'refund-12',
  };
  await workflow.save(flow({ url: `${url}?keyword=television&token={{ token }}`, headers }));
  expect(await exportOf(weft, workflow)).toContain('television');
});

test('a credential elsewhere in a workflow stops the export too', async ({ weft }) => {
  const post = { id: 'post', type: 'http', method: 'POST', url: 'https://example.com/a' };
  const flow = (request, stateSchema = {}) => ({ ...chain([{ ...post, ...request }]), stateSchema });
  const workflow = await weft.create(flow({}));
  const typed: [string, object][] = [
    ['/body/login/client_secret', flow({ body: { login: { client_secret: 'hidden-12345' } } })],
    ['/inputMapping/apiKey/$literal', flow({ inputMapping: { apiKey: { $literal: 'hidden-12345' } } })],
    ['/url', flow({ url: 'https://example.com/api/webhooks/12345/hidden-hidden' })],
    ['/body', flow({ body: 'Sign in with sk-hidden-12345-hidden' })],
    ['/stateSchema/pass/default', flow({}, { pass: { type: 'string', sensitive: true, default: 'hiddenword' } })],
    ['/stateSchema/apiKey/default', flow({}, { apiKey: { type: 'string', default: 'hidden-12345' } })],
  ];

  for (const [path, ir] of typed) {
    await workflow.save(ir);
    const refusal = await exportOf(weft, workflow).catch((error) => error);
    expect(refusal).toMatchObject({ code: 'SECRET_IN_WORKFLOW', message: expect.stringContaining(`${path},`) });
    expect(refusal.message).not.toContain('hidden');
  }
  const body = { password: '$.password2', key: 'order-12345', hint: 'Like sk-xxxxxxxxxxxxxxxxxxxx' };
  await workflow.save(flow({ body }, { password2: { type: 'string', sensitive: true, default: '' } }));
  expect(await exportOf(weft, workflow)).toContain('order-12345');
});

test('too many versions are refused both ways', async ({ weft }) => {
  const leaf = await weft.create(saying('leaf', 'same'));
  const numbers = [];
  while (numbers.length < 7) numbers.push(await leaf.publish());
  const pins = Object.fromEntries(numbers.map((version, at) => [`v${at}`, { workflow: 'leaf', version }]));
  const top = await weft.create(calling('top', pins));
  const children = [{ key: 'leaf', versions: numbers.map((version) => ({ version, ir: saying('leaf', 'same') })) }];

  await expect(exportOf(weft, top)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  expect(await importInto(weft, { bundleVersion: 1, workflow: calling('top', pins), children })).toMatchObject({
    userErrors: [{ code: 'LIMIT_EXCEEDED', message: expect.stringContaining('6 versions') }],
  });
});

test('any text in a bundle is read back as it was, from either syntax', () => {
  const pieces = fc.constantFrom(
    ...' \n\t\r#:-"\'\\{a0\0\x85\u2028\ufeff\ud800风'.split(''),
    '---',
    '007',
    'null',
    '1e3',
    '\n\n ',
  );
  const text = fc.oneof(
    fc.string({ unit: pieces, maxLength: 60, size: 'medium' }),
    fc.constantFrom('__proto__', ' \n'),
  );
  const entries = fc.array(
    fc.tuple(text, fc.oneof(text, fc.array(text), fc.double({ min: -1e9, max: 1e9, noNaN: true }))),
  );

  fc.assert(
    fc.property(entries, fc.constantFrom('JSON', 'YAML'), (pairs, syntax) => {
      const bundle = JSON.parse(JSON.stringify({ bundleVersion: 1, workflow: Object.fromEntries(pairs) }));
      const { value } = readDocument(writeBundle(bundle, syntax, defaultLimits), defaultLimits);
      expect(JSON.stringify(value)).toBe(JSON.stringify(bundle));
    }),
    { seed: 7, numRuns: 500 },
  );
});
