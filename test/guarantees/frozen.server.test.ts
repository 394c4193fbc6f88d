import { expect, onTestFinished } from 'vitest';
import { echoFlow } from '../support/flows.js';
import { createGate } from '../support/loopback.js';
import { testWith } from '../support/weft.js';
import { startFaultyWeft } from './faults.js';
import { addTool, call, countingUp, flowOf } from './shop.js';

const test = testWith({ worker: false });

test(
  'a worker that lost its run can write nothing more to it',
  { timeout: 120_000 },
  async ({ server, weft, tools }) => {
    const successorsAnswer = createGate();
    const answers = ['stale', successorsAnswer.opened.then(() => 'fresh')];
    await addTool(weft, tools, 'GET', 'look', () => answers.shift());
    const sleeper = await startFaultyWeft(server);
    onTestFinished(() => sleeper.kill('SIGKILL'));
    const answered = await (await weft.publish(flowOf(call('look')))).start();
    const finishing = await (await weft.publish(echoFlow())).start({ value: 1 });
    // One is about to commit an answer, and the other is inside its last commit, with the run's row locked.
    const pauses = [
      sleeper.pauseAt('beforeCommit', { run: answered, nth: 2 }),
      sleeper.pauseAt('finishing', { run: finishing }),
    ];
    sleeper.work();
    await Promise.all(pauses.map(({ reached }) => reached));

    sleeper.signal('SIGSTOP');
    server.work();
    await tools.untilCall('/look', 2);
    const eventsOfFinished = await finishing.events();
    for (const { resume } of pauses) resume();
    sleeper.signal('SIGCONT');
    // It stops only after it has tried both commits.
    expect(await sleeper.kill('SIGTERM')).toMatchObject({ code: 0 });

    expect(await answered.step('look')).toMatchObject({ status: 'RUNNING', attempts: 2 });
    successorsAnswer.open();
    expect(await answered.output()).toEqual({ result: 'fresh' });
    const events = await answered.events();
    expect(events.map(({ sequence }) => sequence)).toEqual(countingUp(events.length));
    expect(await finishing.events()).toEqual(eventsOfFinished);
    expect(await finishing.output()).toEqual({ value: 1 });
  },
);
