import { expect } from 'vitest';
import { agentFlow, callBack, remoteAgent } from '../../support/agents.js';
import { reply } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { valueBytes: 4_000_000 } });

async function ask(weft, tools, name = 'helper') {
  const request = await remoteAgent(weft, tools, name);
  const run = await (await weft.publish(agentFlow({ agent: name }))).start();
  const call = await request();
  return { run, call, token: new URL(call.body.callbackUrl).searchParams.get('token') };
}

test("one tenant's signature does not answer another's step", async ({ weft, stranger, tools, server }) => {
  const [mine, theirs] = [await ask(weft, tools), await ask(stranger, tools, 'other')];
  const post = (token) => callBack({ body: { callbackUrl: `${server.url}/callbacks?token=${token}` } }, { output: 0 });

  expect(await post(`${theirs.token.split('.')[0]}.${mine.token.split('.')[1]}`)).toBe(403);
  expect(await post('')).toBe(403);
  await callBack(mine.call, { output: 1 });
  await callBack(theirs.call, { output: 2 });

  expect([await mine.run.output(), await theirs.run.output()]).toEqual([{ answer: 1 }, { answer: 2 }]);
});

test('a callback by the wrong method or path leaves its token open, and out of the log', async ({
  weft,
  tools,
  server,
}) => {
  const { run, call, token } = await ask(weft, tools);

  const put = await fetch(call.body.callbackUrl, { method: 'PUT', body: '{}' });
  const slashed = await fetch(`${server.url}/callbacks/?token=${token}`, { method: 'POST' });
  await callBack(call, { output: 1 });

  expect([put.status, slashed.status]).toEqual([404, 404]);
  expect(await run.output()).toEqual({ answer: 1 });
  expect(server.logs.join('')).not.toContain(token);
});

test('an answer that is too large is refused, and one full of what looks like tokens is kept', async ({
  weft,
  tools,
}) => {
  const { run, call } = await ask(weft, tools);
  const output = 'weftlink_'.repeat(400_000);

  expect(await callBack(call, { output: output.repeat(2) })).toBe(413);
  expect((await fetch(call.body.callbackUrl, { method: 'POST', body: '['.repeat(1000) })).status).toBe(413);
  expect(await callBack(call, { output })).toBe(204);

  expect((await run.output()).answer).toHaveLength(output.length);
});

test('a redirect fails the step, since the GET that follows would carry no request', async ({ weft, tools }) => {
  await remoteAgent(weft, tools);
  tools.route('POST /helper', reply(301, '', { location: '/moved' }));
  tools.route('/moved', {});

  const run = await (await weft.publish(agentFlow())).start();

  expect(await run.error()).toMatchObject({ code: 'HTTP_ERROR', message: expect.stringContaining('301') });
});

test('a refusal that quotes the request does not put its token in the trace', async ({ weft, tools }) => {
  const request = await remoteAgent(weft, tools);
  tools.route('POST /helper', (call) => reply(400, `Cannot reach ${encodeURIComponent(call.body.callbackUrl)}`));

  const run = await (await weft.publish(agentFlow())).start();

  expect((await run.error()).message).toContain('token%3D[secret]');
  expect(await callBack(await request(), { output: 1 })).toBe(410);
});
