import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished } from 'vitest';
import { runModel, runTool } from '../../support/calls.js';
import { reply, startToolServer } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { responseBytes: 10_000 } });

test('a name is connected to at the address that is listed', async ({ weft, tools }) => {
  tools.route('/data', { ok: true });
  const url = `${tools.url.replace('127.0.0.1', 'localhost')}/data`;
  await weft.registerTool({ name: 'named', http: { method: 'GET', url } });

  expect((await runTool(weft, 'named')).result).toEqual({ ok: true });
  expect(tools.calls[0].headers.host).toBe(new URL(url).host);
});

test('secret headers follow a redirect within the origin, and never once it has left', async ({ weft, tools }) => {
  const other = await startToolServer({ '/third': reply(307, '', { location: `${tools.url}/last` }) });
  onTestFinished(other.close);
  tools.route('/first', reply(308, '', { location: '/second' }));
  tools.route('/second', reply(307, '', { location: `${other.url}/third` }));
  tools.route('/last', ({ body }) => body);
  await weft.registerTool(tools.tool('moved', 'POST /first', { headers: { 'X-Shop': 'q8Zr41-mmP' } }));

  expect((await runTool(weft, 'moved', { n: 1 })).result).toEqual({ n: 1 });
  const sent = [...tools.calls, ...other.calls].map(({ headers }) => headers['x-shop']);
  expect(sent).toEqual(['q8Zr41-mmP', 'q8Zr41-mmP', undefined, undefined]);
});

test('a 303 is followed without posting again', async ({ weft, tools }) => {
  tools.route('POST /pay', reply(303, '', { location: '/receipt' }));
  tools.route('GET /receipt', { paid: true });
  await weft.registerTool(tools.tool('pay', 'POST /pay'));

  expect((await runTool(weft, 'pay')).result).toEqual({ paid: true });
});

test.for(['/again', 'mailto:ann@shop.example'])('a redirect to %s leads nowhere', async (location, { weft, tools }) => {
  tools.route('/again', reply(302, '', { location }));
  await weft.registerTool(tools.tool('lost', 'GET /again'));

  expect((await runTool(weft, 'lost')).error.code).toBe('REDIRECT_INVALID');
});

test.for([
  ['identity', (text) => text],
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('a reply in %s is read up to the limit', async ([encoding, compress], { weft, tools }) => {
  const headers = { 'content-encoding': encoding };
  tools.route('/text', ({ query }) =>
    reply(query.n === '0' ? 204 : 200, compress('x'.repeat(Number(query.n))), headers),
  );
  await weft.registerTool(tools.tool('text', 'GET /text'));

  expect((await runTool(weft, 'text', { n: 0 })).result).toBeNull();
  expect((await runTool(weft, 'text', { n: 10_000 })).result).toHaveLength(10_000);
  const { error } = await runTool(weft, 'text', { n: 10_001 });
  expect(error).toMatchObject({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining('10000 bytes') });
});

test("a model's endless reply is cut off at the limit", async ({ weft, model }) => {
  model.script({ text: ['x'.repeat(10_001), new Promise(() => {})] });

  expect((await runModel(weft)).error.code).toBe('LIMIT_EXCEEDED');
  await model.requests[0].aborted;
});
