// Another release of Weft is stood in for by the plan that it stored, since that is all that a checkpoint depends on.
import { describe, expect } from 'vitest';
import { newId } from '../../src/base/ids.js';
import { decodeJson, encodeJson } from '../../src/base/json.js';
import { echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';
import { forkOf } from './shop.js';

/** Gives a run that has not begun a copy of its program with a changed plan. */
function replan(server, { id }, change) {
  return server.inspect(async (tx) => {
    const program = await tx.program.findFirst({ where: { runs: { some: { id } } } });
    const plan = decodeJson(program.plan);
    change(plan);
    const copy = await tx.program.create({ data: { ...program, id: newId('prg'), plan: encodeJson(plan) } });
    await tx.run.update({ where: { id }, data: { programId: copy.id } });
  });
}

describe('a run finishes on the version it started on', () => {
  test('under a release that would rank its nodes otherwise', async ({ launch }) => {
    const { server, weft } = await launch({ worker: false });
    const review = (id: string) => ({ id, type: 'human', outputMapping: { [id]: '$.comment' } });
    const flow = forkOf(review('left'), review('right'));
    Object.assign(flow.nodes.at(-1), { output: { left: '$.left', right: '$.right' } });
    const run = await (await weft.publish(flow)).start();
    await replan(server, run, ({ ranks }) => (ranks[''] = ['start', 'right', 'left', 'done']));
    server.work();
    await run.untilWaiting();

    await server.restart({ worker: true });
    for (const nodeId of ['left', 'right']) await run.approve({ nodeId, comment: `from the ${nodeId}` });

    expect(await run.output()).toEqual({ left: 'from the left', right: 'from the right' });
    const steps = await server.inspect((tx) => tx.step.findMany({ orderBy: { position: 'asc' } }));
    expect(steps.map(({ nodeId }) => nodeId)).toEqual(['start', 'right', 'left', 'done']);
  });

  test('a release that does not know its format leaves it for one that does', async ({ launch }) => {
    const { server, weft } = await launch({ worker: false });
    const run = await (await weft.publish(echoFlow())).start({ value: 1 });
    await replan(server, run, (plan) => plan.format++);

    server.work();
    await expect.poll(() => server.logs.join(), { timeout: 60_000 }).toContain('only a newer Weft can run');
    const left = await server.inspect((tx) => tx.run.findUnique({ where: { id: run.id } }));
    expect(left).toMatchObject({ status: 'QUEUED', epoch: 0, setbacks: 0 });

    await replan(server, run, (plan) => plan.format--);
    expect(await run.output()).toEqual({ value: 1 });
  });
});
