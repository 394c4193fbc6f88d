import { expect, onTestFinished } from 'vitest';
import { addTool, call, flowOf, keysSentTo } from '../guarantees/shop.js';
import { createGate } from '../support/loopback.js';
import { startWeft } from '../support/process.js';
import { hang } from '../support/tool-server.js';
import { testWith } from '../support/weft.js';

const secretKey = 'a secret key for tests, of enough length';
const test = testWith({ worker: false, secretKey });

test('SIGTERM hands runs over, once the calls that may not be repeated have answered', async ({
  server,
  weft,
  tools,
  model,
}) => {
  const payments = createGate();
  for (const name of ['pay', 'charge'])
    await addTool(weft, tools, 'POST', name, () => payments.opened.then(() => name));
  await addTool(weft, tools, 'GET', 'look', () => (tools.callsTo('/look').length === 1 ? hang() : 'seen'));
  await addTool(weft, tools, 'POST', 'ship', 'shipped');
  model.script({ calls: [['charge', {}]] }, 'Charged');
  const agent = { id: 'agent', type: 'llm', model: 'default', promptTemplate: 'Charge', tools: ['charge'] };
  const start = async (...nodes) => (await weft.publish(flowOf(...nodes))).start();
  const paying = await start(call('pay'), call('ship'));
  const looking = await start(call('look'));
  const charging = await start({ ...agent, timeoutMs: 600_000, outputMapping: { result: '$.output' } });
  const env = { DATABASE_URL: server.location.url, WEFT_SECRET_KEY: secretKey, WEFT_EGRESS_ALLOW: '127.0.0.1' };
  const leaver = await startWeft(['worker'], { env });
  onTestFinished(() => leaver.kill('SIGKILL'));
  const [look] = await Promise.all(['/look', '/pay', '/charge'].map((path) => tools.untilCall(path)));
  server.work();

  const exited = leaver.kill('SIGTERM');

  // What can be repeated moves on while the leaver still waits for the rest.
  await look.aborted;
  expect(await looking.output()).toEqual({ result: 'seen' });
  payments.open();
  expect(await exited).toMatchObject({ code: 0 });
  expect(await paying.output()).toEqual({ result: 'shipped' });
  expect(await charging.output()).toEqual({ result: 'Charged' });
  expect(keysSentTo(tools, 'look')).toEqual([`${looking.id}-2`, `${looking.id}-2`]);
  expect(['/pay', '/charge', '/ship'].map((path) => tools.callsTo(path).length)).toEqual([1, 1, 1]);
  expect(server.logs.filter((line) => line.includes('taken over'))).toEqual([]);
});
