import { expect, onTestFinished } from 'vitest';
import { runModel, runTool } from '../../support/calls.js';
import { reply, startToolServer } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ egressAllow: [] });

async function startInner() {
  const inner = await startToolServer({ '/data': { inner: true } });
  onTestFinished(inner.close);
  return inner;
}

test.for(['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'])(
  'a tool cannot reach a loopback server as %s',
  async (host, { weft, tools }) => {
    await weft.registerTool({ name: 'local', http: { method: 'GET', url: tools.url.replace('127.0.0.1', host) } });

    const { run, error } = await runTool(weft, 'local', {}, { retry: {} });

    expect(error).toMatchObject({ code: 'EGRESS_DENIED', hint: expect.stringContaining('WEFT_EGRESS_ALLOW') });
    expect((await run.step('call')).attempts).toBe(1);
    expect(tools.calls).toEqual([]);
  },
);

test('nor can a model', async ({ weft, model }) => {
  expect((await runModel(weft)).error.code).toBe('EGRESS_DENIED');
  expect(model.requests).toEqual([]);
});

test("one tenant's leave covers one port, and no other tenant borrows its connection", async ({
  server,
  weft,
  stranger,
  tools,
}) => {
  const inner = await startInner();
  tools.route('/data', { ok: true });
  server.services.capabilities.allowEgress(weft.tenantId, tools.url);
  await weft.registerTool(tools.tool('shop', 'GET /data'));
  await weft.registerTool(inner.tool('inner', 'GET /data'));
  await stranger.registerTool(tools.tool('shop', 'GET /data'));

  expect((await runTool(weft, 'shop')).result).toEqual({ ok: true });
  expect((await runTool(stranger, 'shop')).error.code).toBe('EGRESS_DENIED');
  expect((await runTool(weft, 'inner')).error.code).toBe('EGRESS_DENIED');
  expect([tools.calls.length, inner.calls.length]).toEqual([1, 0]);
});

test('a global tool reaches what it names, but not where that redirects', async ({ weft, tools }) => {
  const inner = await startInner();
  tools.route('/data', { ok: true });
  tools.route('/away', reply(302, '', { location: `${inner.url}/data` }));
  await weft.operator.registerTool(tools.tool('everyones', 'GET /{page}'));

  expect((await runTool(weft, 'everyones', { page: 'data' })).result).toEqual({ ok: true });
  const { error } = await runTool(weft, 'everyones', { page: 'away' });
  expect(error).toMatchObject({ code: 'EGRESS_DENIED', message: expect.stringContaining('redirected') });
  expect(inner.calls).toEqual([]);
});
