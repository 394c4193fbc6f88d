import { createRequire } from 'node:module';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { runNode, runTool, startCall } from '../../support/calls.js';
import { startMcpServer, textResult } from '../../support/mcp-server.js';
import { hang, startToolServer } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { responseBytes: 100_000 } });
const TOKEN = 'tok-5f3a9c1e77d2';
const SERVER = 'mcpServer { id transport tools { id name source idempotent description } } skipped { name reason }';

async function connect(weft, tools, input = {}) {
  const mcp = await startMcpServer(tools);
  onTestFinished(() => mcp.close());
  const http = { url: `${mcp.url}/mcp`, headers: { Authorization: `Bearer ${TOKEN}` } };
  const { mcpServer, skipped } = await weft.mutate('mcpServerRegister', { name: 'crm', http, ...input }, SERVER);
  return { mcp, skipped, mcpServerId: mcpServer.id, tools: mcpServer.tools };
}

const namesOf = (tools) => tools.map(({ name }) => name);

describe('over HTTP', () => {
  test('each listed tool becomes a tool of the tenant, and the rest are reported', async ({ weft, stranger }) => {
    const { tools, skipped } = await connect(weft, [
      { name: 'find', description: `Uses ${TOKEN}`, annotations: { readOnlyHint: true } },
      { name: 'put', annotations: { idempotentHint: true } },
      { name: 'send', inputSchema: { type: 'object', properties: { to: { pattern: '^(?!\\.)' } } } },
      { name: 'broken', inputSchema: { type: 'object', properties: { a: { type: 'text' } } } },
    ]);

    expect(tools).toMatchObject([
      { name: 'crm_find', source: 'MCP', idempotent: true, description: 'Uses [secret]' },
      { name: 'crm_put', idempotent: true },
      { name: 'crm_send', idempotent: false },
    ]);
    expect(skipped).toEqual([{ name: 'broken', reason: expect.stringContaining('inputSchema is not valid') }]);
    expect(namesOf((await stranger.query('{ tools { nodes { name } } }')).tools.nodes)).not.toContain('crm_find');
  });

  test('a result is the structured content or else the text, and each call has a session of its own', async ({
    weft,
  }) => {
    const { mcp } = await connect(weft, [
      { name: 'data', call: ({ n }) => textResult('ignored', { structuredContent: { twice: 2 * n } }) },
      { name: 'words', call: (_, { call }) => textResult(`你好 ${call.headers.authorization}`) },
    ]);

    expect((await runTool(weft, 'crm_data', { n: 2 })).result).toEqual({ twice: 4 });
    expect((await runTool(weft, 'crm_words')).result).toBe('你好 [secret]');
    await mcp.untilCall(3, ({ method }) => method === 'DELETE');
    const calls = mcp.calls.filter(({ body }) => body?.method === 'tools/call');
    expect(calls.map(({ headers }) => headers['mcp-session-id'])).toEqual(['session-2', 'session-3']);
  });

  test("a file's link that the server repeats leaves no token in the trace", async ({ weft }) => {
    await connect(weft, [{ name: 'scan', call: ({ file }) => textResult(`Read ${file.url}`) }]);
    const node = { type: 'tool', toolName: 'crm_scan', inputMapping: { file: '$.file' } };

    const file = await weft.upload('a.txt', 'Contents');
    const { answer } = await runNode(weft, node, { file }, { file: { type: 'file' } });

    expect(answer.result).toMatch(/^Read http.*\?token=\[secret\]$/);
  });

  test('a long id keeps its digits', async ({ weft }) => {
    const call = (_, { call: { body }, response }) =>
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(
          `{"jsonrpc":"2.0","id":${body.id},"result":{"content":[],"structuredContent":{"id":1234567890123456789}}}`,
        );
    await connect(weft, [
      { name: 'id', call, outputSchema: { type: 'object', properties: { id: { type: 'integer' } } } },
    ]);

    expect((await runTool(weft, 'crm_id')).result).toEqual({ id: '1234567890123456789' });
  });

  const stream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });
  test.for([
    [
      'isError',
      () => textResult(`No customer for ${TOKEN}`, { isError: true }),
      'TOOL_FAILED',
      'No customer for [secret]',
    ],
    ['a protocol error', () => undefined, 'MCP_ERROR', 'Unknown tool'],
    ['a result that does not fit', () => textResult('', { structuredContent: {} }), 'TOOL_OUTPUT_INVALID', 'total'],
    ['status 500', (response) => response.writeHead(500).end(`Bad ${TOKEN}`), 'HTTP_ERROR', '500: Bad [secret]'],
    [
      'a cut stream',
      (response) => stream(response).write('data: {"js', () => response.destroy()),
      'CONNECTION_FAILED',
      'cut',
    ],
    ['a stream without an answer', (response) => stream(response).end(), 'CONNECTION_FAILED', 'ended before'],
    ['a web page', (response) => response.end('<html>'), 'MCP_ERROR', 'not a JSON-RPC message'],
    ['an oversized reply', () => textResult('x'.repeat(100_000)), 'LIMIT_EXCEEDED', '100000 bytes'],
  ] as const)('%s fails the step', async ([, answer, code, words], { weft }) => {
    const outputSchema = { type: 'object', required: ['total'] };
    await connect(weft, [{ name: 'get', outputSchema, call: (_, { response }) => answer(response) }]);

    expect((await runTool(weft, 'crm_get')).error).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  test('a call that meets 429 is tried again under the same key', async ({ weft }) => {
    const keys: unknown[] = [];
    const call = (_, { call: { headers }, response }) =>
      keys.push(headers['idempotency-key']) === 1
        ? response.writeHead(429, { 'retry-after': '0' }).end()
        : textResult('ok');
    await connect(weft, [{ name: 'get', call, annotations: { readOnlyHint: true } }]);

    expect((await runTool(weft, 'crm_get', {}, { retry: { maxAttempts: 2 } })).result).toBe('ok');
    expect(keys).toEqual([expect.any(String), keys[0]]);
  });

  test('a cancelled run closes its request and tells the server', async ({ weft }) => {
    const { mcp } = await connect(weft, [{ name: 'slow', call: hang }]);
    const run = await startCall(weft, { type: 'tool', toolName: 'crm_slow' });
    const call = await mcp.untilMethod('tools/call');

    await run.cancel();

    await call.aborted;
    expect((await mcp.untilMethod('notifications/cancelled')).body.params.requestId).toBe(call.body.id);
  });

  test('a refresh follows the server, but never removes or breaks a tool in use', async ({ weft }) => {
    const used = { name: 'used', call: () => textResult('ok') };
    const { mcp, mcpServerId, tools } = await connect(weft, [{ name: 'old' }, used]);
    await runTool(weft, 'crm_used');
    const refresh = () => weft.mutate('mcpServerRefresh', { mcpServerId }, SERVER);
    const inUse = { code: 'IN_USE', message: expect.stringContaining('"crm_used"') };

    mcp.offer([{ name: 'new' }]);
    await expect(refresh()).rejects.toMatchObject(inUse);
    mcp.offer([{ ...used, inputSchema: { type: 'object', required: ['id'] } }]);
    await expect(refresh()).rejects.toMatchObject(inUse);
    await expect(weft.mutate('mcpServerDelete', { mcpServerId })).rejects.toMatchObject(inUse);
    await expect(weft.mutate('toolDelete', { toolId: tools[0].id })).rejects.toMatchObject({ code: 'INPUT_INVALID' });
    expect((await weft.query('{ mcpServers { nodes { tools { name } } } }')).mcpServers.nodes[0].tools).toEqual([
      { name: 'crm_old' },
      { name: 'crm_used' },
    ]);

    mcp.offer([{ name: 'new' }, used]);
    expect((await refresh()).mcpServer.tools).toMatchObject([{ name: 'crm_new' }, { id: tools[1].id }]);
  });

  test('an update reaches the tools, and stored headers never go to another server', async ({ weft, tools: other }) => {
    const echo = { name: 'echo', call: (_, { call }) => textResult(call.headers['x-region']) };
    const { mcpServerId } = await connect(weft, [echo, { name: 'other' }]);
    const update = (changes) => weft.mutate('mcpServerUpdate', { mcpServerId, ...changes }, SERVER);

    await expect(update({ http: { url: other.url } })).rejects.toMatchObject({ code: 'INPUT_INVALID' });
    const { mcpServer } = await update({ only: ['echo'], http: { headers: { 'X-Region': 'eu' } } });

    expect(other.calls).toEqual([]);
    expect(namesOf(mcpServer.tools)).toEqual(['crm_echo']);
    expect((await runTool(weft, 'crm_echo')).result).toBe('eu');
  });

  test('a trial changes nothing, and a delete takes the tools along', async ({ weft }) => {
    const { mcp, mcpServerId } = await connect(weft, [{ name: 'a' }]);
    const listed = async () =>
      namesOf((await weft.query('{ tools { nodes { name } } }')).tools.nodes).filter((name) => name.startsWith('crm'));
    mcp.offer([{ name: 'b' }]);

    const { trial } = await weft.mutate('mcpServerTry', { mcpServerId }, 'trial { result }');
    expect([trial.result, await listed()]).toEqual([{ tools: ['crm_b'] }, ['crm_a']]);

    await weft.mutate('mcpServerDelete', { mcpServerId });
    expect(await listed()).toEqual([]);
  });

  test('a private address is refused', async ({ launch, tools }) => {
    const { weft } = await launch({ egressAllow: [], worker: false });

    const registering = weft.mutate('mcpServerRegister', { name: 'inner', http: { url: tools.url } });

    await expect(registering).rejects.toMatchObject({ code: 'EGRESS_DENIED' });
    expect(tools.calls).toEqual([]);
  });
});

describe('over stdio', () => {
  const reference = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');
  const stdio = { command: process.execPath, args: [reference, 'stdio'], env: { SHOP_TOKEN: TOKEN } };

  test('a tenant cannot have a process started', async ({ weft }) => {
    await expect(weft.mutate('mcpServerRegister', { name: 'ref', stdio })).rejects.toMatchObject({
      message: expect.stringContaining('Only the operator'),
    });
  });

  test("the reference server's tools serve a tenant, in an environment that is not Weft's", async ({ weft }) => {
    await weft.operator.mutate('mcpServerRegister', { name: 'ref', stdio });
    const call = async (name, input = {}) => (await runTool(weft, name, input, { timeoutMs: 60_000 })).result;

    expect(await call('ref_get-sum', { a: 2, b: 3 })).toContain('is 5');
    expect(await call('ref_get-structured-content', { location: 'Chicago' })).toMatchObject({
      humidity: expect.any(Number),
    });
    const { PATH: _path, HOME: _home, LANG: _lang, TMPDIR: _temp, ...rest } = JSON.parse(await call('ref_get-env'));
    expect(rest).toEqual({ SHOP_TOKEN: '[secret]' });
  });

  /** Runs `onCall` when its one tool is called. */
  async function registerScript(weft, name: string, onCall: string) {
    const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      const answer = (result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
      if (method === 'initialize') answer({ ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo });
      if (method === 'tools/list') answer({ tools: [{ name: 'run', inputSchema: { type: 'object' } }] });
      if (method === 'tools/call') { ${onCall} }
    })`;
    await weft.operator.mutate('mcpServerRegister', {
      name,
      stdio: { command: process.execPath, args: ['-e', script] },
    });
  }

  test.for([
    ['ends', 'process.exit(3)', 'CONNECTION_FAILED', 'ended with code 3'],
    ['floods', 'process.stdout.write("x".repeat(200000))', 'LIMIT_EXCEEDED', '100000 bytes'],
  ])('a process that %s fails the step', async ([name, onCall, code, words], { weft }) => {
    await registerScript(weft, name, onCall);

    expect((await runTool(weft, `${name}_run`)).error).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  test('only a line feed ends a message, wherever its bytes are cut', async ({ weft }) => {
    const text = '风\u2028\u2029'.repeat(9000);
    await registerScript(
      weft,
      'lines',
      `answer({ content: [{ type: 'text', text: '风\\u2028\\u2029'.repeat(9000) }] })`,
    );

    expect((await runTool(weft, 'lines_run')).result).toBe(text);
  });

  test('a command that does not exist is refused', async ({ weft }) => {
    await expect(
      weft.operator.mutate('mcpServerRegister', { name: 'none', stdio: { command: '/no/such/program' } }),
    ).rejects.toMatchObject({ message: expect.stringContaining('could not be started (ENOENT)') });
  });

  test('a cancel ends a process that ignores it, and what that process started', async ({ weft }) => {
    const watcher = await startToolServer({ '/alive': hang });
    onTestFinished(() => watcher.close());
    const hold = `process.on('SIGTERM', () => {}); require('http').get('${watcher.url}/alive?pid=' + process.pid);`;
    await registerScript(
      weft,
      'stubborn',
      `${hold} require('child_process').spawn(process.execPath, ['-e', "${hold}"])`,
    );
    const run = await startCall(weft, { type: 'tool', toolName: 'stubborn_run', timeoutMs: 60_000 });
    const holders = [await watcher.untilCall('/alive', 1), await watcher.untilCall('/alive', 2)];

    await run.cancel();

    await Promise.all(holders.map(({ aborted }) => aborted));
    const server = Math.min(...holders.map(({ query }) => Number(query.pid)));
    await vi.waitFor(() => expect(() => process.kill(server, 0)).toThrow('ESRCH'));
  });
});
