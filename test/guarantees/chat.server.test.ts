import { expect } from 'vitest';
import { startFaultyWeft } from './faults.js';
import { answer, chatWith, reply, replyEvents, shown } from '../support/chat.js';
import { chain } from '../support/flows.js';
import { testWith } from '../support/weft.js';

const test = testWith({ worker: false });

const stateSchema = { log: { type: 'array', reducer: 'append', default: [], scope: 'conversation' } };
const note = { id: 'note', type: 'assign', set: { log: '$.sys.turn' } };

test('turns stay in order, and replies whole, when a worker is killed', async ({
  server,
  weft,
  model,
  onTestFinished,
}) => {
  const victim = await startFaultyWeft(server);
  onTestFinished(() => victim.kill('SIGKILL'));
  model.script({ text: ['lost '.repeat(30), new Promise(() => {})] }, 'Said');
  const talk = await weft.publish(chain([note, answer(), reply('{{ log | join: "" }}')], { id: 'talk', stateSchema }));
  const count = await weft.publish(chain([note, reply('{{ log | join: "" }}')], { id: 'count', stateSchema }));
  const [streaming, finishing] = [chatWith(weft, talk), chatWith(weft, count)];
  const [cutOff, uncommitted] = [await streaming.send('a'), await finishing.send('a')];
  const last = [await streaming.send('b'), await finishing.send('b')];
  const pause = victim.pauseAt('finishing', { run: uncommitted });
  victim.work();
  await Promise.all([cutOff.untilEvent('REPLY'), pause.reached]);

  await victim.kill('SIGKILL');
  server.work();

  for (const run of last) await run.output();
  expect(shown(await replyEvents(cutOff))).toEqual(['Said', '1']);
  expect(await streaming.texts()).toEqual(['a', 'Said\n\n1', 'b', 'Said\n\n12']);
  expect(await finishing.texts()).toEqual(['a', '1', 'b', '12']);
});

test('messages that race each other and cancels, with several workers, run one at a time', async ({
  server,
  weft,
  launch,
}) => {
  const workers = [await launch({ database: server.location }), await launch({ database: server.location })];
  await weft.publish(chain([reply('child')], { id: 'child' }));
  const call = { id: 'call', type: 'subgraph', workflow: 'child' };
  const chat = chatWith(weft, await weft.publish(chain([note, call], { stateSchema })));
  await chat.send('first');

  const runs = await Promise.all(Array.from({ length: 12 }, () => chat.send('next')));
  await Promise.all(
    runs.filter((_, index) => index % 3 === 0).map(({ id }) => weft.attempt('runCancel', { runId: id })),
  );
  const last = await chat.send('last');

  await last.output();
  const completed = (await chat.messages()).filter(({ role, status }) => role === 'USER' && status === 'COMPLETED');
  expect(completed.length).toBeGreaterThanOrEqual(10);
  expect((await last.read('input')).input.log).toEqual(completed.slice(0, -1).map(({ turn }) => turn));
  expect(workers.flatMap((worker) => worker.server.logs).join()).not.toContain('deadlock');
});
