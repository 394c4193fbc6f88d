import { describe, expect } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { provideTools } from '../../../src/capabilities/tools/code-tools.js';
import { StepError, defineTool } from '../../../src/index.js';
import { runTool } from '../../support/calls.js';
import { blocksOf } from '../../support/manual.js';
import { hang, reply } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';

async function linkOf({ files }) {
  return files.withUrls(await files.write({ name: 'a.txt', mediaType: 'text/plain', bytes: Buffer.from('Text') }));
}

const behaviours = {
  fine: (call) => ({ tenantId: call.tenantId }),
  throws: () => Promise.reject(new Error('Out of paper')),
  states: () => Promise.reject(new StepError('NO_STOCK', 'None left.')),
  date: () => ({ at: new Date() }),
  misfit: () => [],
  hangs: hang,
  links: (call) => linkOf(call),
  failsWithLink: async (call) => Promise.reject(new Error(`Cannot send ${(await linkOf(call)).url}`)),
};
const act = defineTool<{ how: string }>({
  name: 'act',
  description: 'Acts as told.',
  inputSchema: { type: 'object', properties: { how: { enum: Object.keys(behaviours) } }, required: ['how'] },
  outputSchema: { type: 'object' },
  execute: ({ how }, call) => behaviours[how](call),
});
const test = testWith({ tools: [act] });

describe('a tool written in TypeScript', () => {
  test('serves each tenant, unless it has its own of that name', async ({ weft, stranger, tools }) => {
    tools.route('/own', { own: true });
    await stranger.registerTool(tools.tool('act', 'GET /own'));

    expect((await runTool(weft, 'act', { how: 'fine' })).result).toEqual({ tenantId: weft.tenantId });
    expect((await runTool(stranger, 'act')).result).toEqual({ own: true });
    await expect(weft.operator.registerTool(tools.tool('act', 'GET /own'))).rejects.toMatchObject({
      code: 'NAME_TAKEN',
    });
  });

  test('leaves no signed link in its result or its error', async ({ weft }) => {
    expect((await runTool(weft, 'act', { how: 'links' })).result.url).toMatch(/\?token=\[secret]$/);
    expect((await runTool(weft, 'act', { how: 'failsWithLink' })).error.message).toMatch(/\?token=\[secret]$/);
  });

  test('is checked at publish', async ({ weft }) => {
    await expect(runTool(weft, 'act')).rejects.toThrow(/how/);
  });

  test('is listed once across pages and can be tried, but not deleted', async ({ weft, tools }) => {
    await weft.registerTool(tools.tool('own', 'GET /own'));
    const listed: { id: string; name: string }[] = [];
    for (let after = null, more = true; more;) {
      const query =
        'query ($after: String) { tools(first: 1, after: $after) { nodes { id name source global } pageInfo { hasNextPage endCursor } } }';
      const { nodes, pageInfo } = (await weft.query(query, { after })).tools;
      listed.push(...nodes);
      ({ endCursor: after, hasNextPage: more } = pageInfo);
    }
    const found = listed.filter(({ name }) => name === 'act');
    const toolId = found[0].id;

    expect([listed[0], ...found]).toMatchObject([{ source: 'HTTP' }, { source: 'PLUGIN', global: true }]);
    const { trial } = await weft.mutate('toolTry', { toolId, input: { how: 'fine' } }, 'trial { result }');
    expect(trial.result).toEqual({ tenantId: weft.tenantId });
    const refused = await weft.mutate('toolTry', { toolId, input: { how: 'other' } }, 'trial { error { code } }');
    expect(refused.trial.error.code).toBe('TOOL_INPUT_INVALID');
    await expect(weft.operator.mutate('toolDelete', { toolId })).rejects.toMatchObject({ code: 'INPUT_INVALID' });
  });

  test.for([
    ['throws', 'TOOL_FAILED', 'Out of paper'],
    ['states', 'NO_STOCK', 'None left.'],
    ['date', 'TOOL_FAILED', 'an instance of Date at /at'],
    ['misfit', 'TOOL_OUTPUT_INVALID', 'must be object'],
  ])('fails its step cleanly: %s', async ([how, code, words], { weft }) => {
    expect((await runTool(weft, 'act', { how })).error).toMatchObject({
      code,
      message: expect.stringContaining(words),
    });
  });

  test('times out although it ignores its signal', async ({ weft }) => {
    expect((await runTool(weft, 'act', { how: 'hangs' }, { timeoutMs: 200 })).error.code).toBe('TIMEOUT');
  });

  test('is refused at the start if its name is taken or its schema is broken', () => {
    expect(() => provideTools([act, act], defaultLimits)).toThrow('already a tool "act"');
    expect(() => provideTools([{ ...act, inputSchema: { type: 'text' } }], defaultLimits)).toThrow(
      '"act": inputSchema',
    );
  });
});

describe('an OpenAPI import', () => {
  const SELECTION = 'tools { name idempotent inputSchema outputSchema } skipped { name reason }';
  const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
  const json = (schema: object) => ({ content: { 'application/json': { schema } } });
  const importPaths = (weft, tools, paths, schemas = {}, input = {}) => {
    const document = JSON.stringify({
      openapi: '3.0.3',
      servers: [{ url: tools.url }],
      paths,
      components: { schemas },
    });
    return weft.mutate('toolsImport', { document, ...input }, SELECTION);
  };

  test("sends the manual's example where its document says", async ({ weft, tools }) => {
    const [document] = blocksOf('docs/tools.md', 'yaml');
    tools.route('/v1/orders/:id/refunds', { ok: true });
    const headers = { 'X-Api-Key': 'key-8d1f0c2b' };
    await weft.mutate('toolsImport', { document, baseUrl: `${tools.url}/v1/`, headers, prefix: 'shop_' });

    const { result } = await runTool(weft, 'shop_refundOrder', {
      id: 'a/1',
      notify: true,
      'X-Actor': 'desk',
      amount: 5,
    });

    expect(result).toEqual({ ok: true });
    expect(tools.calls).toMatchObject([
      {
        url: '/v1/orders/a%2F1/refunds?notify=true',
        headers: { 'x-actor': 'desk', 'x-api-key': 'key-8d1f0c2b' },
        text: '{"amount":5}',
      },
    ]);
    const injected = await runTool(weft, 'shop_refundOrder', { id: '1', 'X-Actor': 'a\r\nX-Admin: 1', amount: 5 });
    expect([injected.error.code, tools.calls.length]).toEqual(['TOOL_INPUT_INVALID', 1]);
  });

  const id = { name: 'id', in: 'path' };
  const query = (name: string, rest = {}) => ({ name, in: 'query', ...rest });
  const form = { content: { 'application/x-www-form-urlencoded': { schema: { properties: { a: {}, to: {} } } } } };
  test.for([
    ['a list as the body', { requestBody: json({ type: 'array' }) }, { body: [1] }, '', '[1]'],
    [
      'a body that shares a name',
      { requestBody: json({ properties: { id: {} } }) },
      { body: { id: 2 } },
      '',
      '{"id":2}',
    ],
    ['a form', { requestBody: form }, { a: 'x&y', to: { city: '北' } }, '', 'a=x%26y&to%5Bcity%5D=%E5%8C%97'],
    ['no body', { parameters: [query('id')] }, { query_id: 2 }, '?id=2', ''],
    [
      'each style of query',
      {
        parameters: [
          query('a'),
          query('b', { explode: false }),
          query('c', { style: 'deepObject' }),
          query('d', json({})),
        ],
      },
      { a: [1, 2], b: [3, 4], c: { k: 5 }, d: 'x' },
      '?a=1&a=2&b=3%2C4&c%5Bk%5D=5&d=%22x%22',
      '',
    ],
  ] as const)('sends %s', async ([, post, inputs, search, text], { weft, tools }) => {
    tools.route('/x/:id', reply(204));
    await importPaths(weft, tools, { '/x/{id}': { parameters: [id], post } });

    expect((await runTool(weft, 'POST_x_id', { id: 1, ...inputs })).error).toBeNull();
    expect(tools.calls).toMatchObject([{ url: `/x/1${search}`, text }]);
  });

  test('understands nullable, readOnly, bounds and circular references', async ({ weft, tools }) => {
    const properties = {
      id: { type: 'integer', readOnly: true },
      size: { type: 'number', nullable: true, minimum: 0, exclusiveMinimum: true },
      children: { type: 'array', items: ref('Node') },
    };
    const post = { operationId: 'add', requestBody: json(ref('Node')), responses: { 200: json(ref('Node')) } };
    await importPaths(
      weft,
      tools,
      { '/n': { post } },
      { Node: { type: 'object', required: ['id', 'size'], properties } },
    );
    const add = async (children, answer) => {
      tools.route('/n', answer);
      return (await runTool(weft, 'add', { size: null, children })).error?.code;
    };

    expect(await add([{ size: 1 }], { id: 1, size: null })).toBeUndefined();
    expect(await add([{ size: 0 }], { id: 1, size: null })).toBe('TOOL_INPUT_INVALID');
    expect(await add([], { id: 1, size: 1, children: [{ size: 1 }] })).toBe('TOOL_OUTPUT_INVALID');
  });

  test('says what it skipped, and fetches nothing', async ({ weft, tools }) => {
    const imported = await importPaths(
      weft,
      tools,
      {
        '/a': {
          get: {},
          head: {},
          put: { requestBody: json({ $ref: `${tools.url}/schema.json` }) },
          post: { requestBody: { content: { 'multipart/form-data': {} } } },
          patch: { requestBody: json(ref('Loop')) },
        },
      },
      { Loop: ref('Loop') },
    );

    expect(imported.tools).toMatchObject([{ name: 'GET_a', idempotent: true }]);
    expect(imported.skipped).toEqual([
      { name: 'POST /a', reason: expect.stringContaining('multipart/form-data') },
      { name: 'PUT /a', reason: expect.stringContaining('outside the document') },
      { name: 'PATCH /a', reason: expect.stringContaining('only to each other') },
      { name: 'HEAD /a', reason: expect.stringContaining('no HEAD') },
    ]);
    expect(tools.calls).toEqual([]);
  });

  test('takes the chosen operations, all or none', async ({ weft, tools }) => {
    const paths = { '/a': { get: { operationId: 'a' } }, '/b': { get: { operationId: 'b' } } };

    expect((await importPaths(weft, tools, paths, {}, { operations: ['GET /b'] })).tools).toMatchObject([
      { name: 'b' },
    ]);
    await expect(importPaths(weft, tools, paths)).rejects.toMatchObject({ code: 'NAME_TAKEN' });
    await expect(importPaths(weft, tools, paths, {}, { operations: ['c'] })).rejects.toThrow('no operation "c"');
    expect((await importPaths(weft, tools, paths, {}, { operations: ['a'] })).tools).toMatchObject([{ name: 'a' }]);
  });

  test('refuses a document that expands, and one of another version', async ({ weft, tools }) => {
    const levels = Array.from({ length: 40 }, (_, level) => level);
    const schemas = Object.fromEntries(
      levels.map((n) => [`S${n}`, n ? { allOf: [ref(`S${n - 1}`), ref(`S${n - 1}`)] } : {}]),
    );
    const aliases = levels.map((n) => `a${n}: &a${n} ${n ? `[*a${n - 1}, *a${n - 1}]` : 'x'}`).join('\n');
    const tooLarge = { code: 'LIMIT_EXCEEDED' };

    await expect(
      importPaths(weft, tools, { '/a': { post: { requestBody: json(ref('S39')) } } }, schemas),
    ).rejects.toMatchObject(tooLarge);
    await expect(weft.mutate('toolsImport', { document: aliases })).rejects.toMatchObject(tooLarge);
    await expect(weft.mutate('toolsImport', { document: 'swagger: "2.0"' })).rejects.toThrow('Swagger 2');
  });
});
