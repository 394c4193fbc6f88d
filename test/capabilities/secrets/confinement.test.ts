import { expect } from 'vitest';
import { runModel, runTool } from '../../support/calls.js';
import { reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';

const SECRET = 'zq7Xv/91+Kd3w';
const headers = { Authorization: `Bearer ${SECRET}` };
/** Either end of it, since both survive any escaping. */
const TRACE_OF_SECRET = /zq7Xv|Kd3w/;

async function everythingRecorded(server, run) {
  const events = await run.events();
  const streamed = events.map(({ text }) => text).join('');
  return JSON.stringify([await run.read(), await run.steps(), events, streamed, server.logs]);
}

test('keys, headers and URLs are encrypted at rest', async ({ server, weft, model }) => {
  await weft.registerModel(model.model('keyed', { apiKey: SECRET }));
  await weft.registerTool({ name: 'keyed', http: { method: 'GET', url: `https://shop.example/${SECRET}`, headers } });

  const rows = await server.inspect((tx) =>
    tx.capability.findMany({ where: { tenantId: weft.tenantId, name: 'keyed' } }),
  );

  expect(rows).toHaveLength(2);
  expect(Buffer.concat(rows.flatMap((row) => [row.settings, row.secrets])).toString()).not.toMatch(TRACE_OF_SECRET);
});

test("secrets copied into another tenant's row do not open", async ({ server, weft, stranger, tools }) => {
  const ours = await weft.registerTool(tools.tool('shop', 'GET /data', { headers }));
  const theirs = await stranger.registerTool(tools.tool('shop', 'GET /data'));
  await server.inspect(async (tx) => {
    const { secrets } = await tx.capability.findUniqueOrThrow({ where: { id: ours.id } });
    await tx.capability.update({ where: { id: theirs.id }, data: { secrets } });
  });

  expect((await runTool(stranger, 'shop')).error.code).toBe('SECRET_UNREADABLE');
  expect(tools.calls).toEqual([]);
});

test.for([
  ['an error', (call) => reply(401, { got: call.headers })],
  ['an error, where it is shortened', () => reply(500, 'x'.repeat(492) + SECRET)],
  ['a result', (call) => ({ got: call.headers, link: `/?t=${encodeURIComponent(SECRET)}` })],
  ['a key that the schema refuses', () => ({ strict: { [SECRET]: 1 } })],
])('a header that a tool echoes in %s is recorded nowhere', async ([, route], { server, weft, tools }) => {
  const outputSchema = { properties: { strict: { additionalProperties: { type: 'string' } } } };
  tools.route('/echo', route);
  await weft.registerTool(tools.tool('echo', 'GET /echo', { headers, outputSchema }));

  const { run } = await runTool(weft, 'echo');

  expect(tools.calls[0].headers.authorization).toBe(headers.Authorization);
  const recorded = await everythingRecorded(server, run);
  expect(recorded).toContain('[secret]');
  expect(recorded).not.toMatch(TRACE_OF_SECRET);
});

test('credentials in a URL are sent, and recorded nowhere', async ({ server, weft, tools }) => {
  tools.route('/echo', (call) => ({ url: call.url, login: atob(call.headers.authorization.slice('Basic '.length)) }));
  const url = `${tools.url.replace('//', '//ann:Kd3w%21pass@')}/echo?api_key=zq7Xv-key`;
  await weft.registerTool({ name: 'echo', http: { method: 'GET', url } });

  const { run, result } = await runTool(weft, 'echo');

  expect(result).toEqual({ url: '/echo?api_key=[secret]', login: 'ann:[secret]' });
  expect(await everythingRecorded(server, run)).not.toMatch(TRACE_OF_SECRET);
});

test.for([
  ['an error', { status: 401, body: `Incorrect API key: ${SECRET}` }],
  ['an error event', { status: 200, body: `data: {"error":{"message":"${SECRET}"}}\n\n` }],
  ['its reply, in pieces', { reasoning: SECRET, text: ['It is ', ...SECRET.split(''), '.'] }],
])('a key that a model echoes in %s is recorded nowhere', async ([, script], { server, weft, model }) => {
  model.script(script);
  await weft.registerModel(model.model('keyed', { apiKey: SECRET }));

  const { run } = await runModel(weft, { model: 'keyed' });

  expect(model.requests[0].headers.authorization).toBe(headers.Authorization);
  const recorded = await everythingRecorded(server, run);
  expect(recorded).toContain('[secret]');
  expect(recorded).not.toMatch(TRACE_OF_SECRET);
});
