import { expect, onTestFinished } from 'vitest';
import { approvalFlow } from '../support/flows.js';
import { hang } from '../support/tool-server.js';
import { testWith } from '../support/weft.js';
import { startFaultyWeft } from './faults.js';
import { addTool, call, countingUp, flowOf, forkOf } from './shop.js';

const test = testWith({ worker: false });

test(
  'a run that kills its worker is failed, and its neighbour is not',
  { timeout: 170_000 },
  async ({ server, weft, tools }) => {
    await addTool(weft, tools, 'GET', 'poison');
    await addTool(weft, tools, 'GET', 'look', () => (tools.callsTo('/look').length <= 2 ? hang() : 'seen'));
    await weft.publish(approvalFlow());
    const fork = forkOf({ id: 'child', type: 'subgraph', workflow: 'approval' }, call('poison'));
    const culprit = await (await weft.publish(fork)).start();
    const neighbour = await (await weft.publish(flowOf(call('look')))).start();

    async function dieOfIt(alongside?: Promise<unknown>) {
      const worker = await startFaultyWeft(server);
      onTestFinished(() => worker.kill('SIGKILL'));
      const { reached } = worker.pauseAt('beforeCall', { run: culprit });
      worker.work();
      await Promise.all([reached, alongside]);
      await worker.kill('SIGKILL');
      // Spares the ten seconds of a takeover.
      const expire = `UPDATE pgboss.job SET heartbeat_on = now() - interval '1 minute' WHERE state = 'active'`;
      await server.services.db.queuePool.query(expire);
    }
    await dieOfIt(tools.untilCall('/look', 1));
    await dieOfIt(tools.untilCall('/look', 2));
    // This stands for two more deaths, each of which would cost a process.
    await server.inspect((tx) => tx.run.update({ where: { id: culprit.id }, data: { setbacks: { increment: 2 } } }));
    await dieOfIt();
    server.work();

    expect(await culprit.error()).toMatchObject({ code: 'RUN_ABANDONED' });
    expect(await neighbour.output()).toEqual({ result: 'seen' });
    expect(await culprit.step('poison')).toMatchObject({ status: 'TERMINATED', attempts: 3 });
    const events = await culprit.events();
    expect(events.map(({ sequence }) => sequence)).toEqual(countingUp(events.length));
    const left = await server.inspect(async (tx) => ({
      children: await tx.run.findMany({ where: { parentId: culprit.id }, select: { status: true } }),
      waits: await tx.wait.count({ where: { status: { not: 'CLOSED' } } }),
    }));
    expect(left).toEqual({ children: [{ status: 'CANCELLED' }], waits: 0 });
  },
);
