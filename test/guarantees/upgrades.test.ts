// Another release of Weft is stood in for by another planner, since the plan is all that a checkpoint depends on.
import { afterEach, describe, expect, vi } from 'vitest';
import { echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';
import { forkOf } from './shop.js';

const release = vi.hoisted(() => ({ formatsBehind: 0, swapsBranches: false }));
vi.mock('../../src/ir/graph/plan.js', async (original) => {
  const { PLAN_FORMAT, planWorkflow } = await original();
  return {
    get PLAN_FORMAT() {
      return PLAN_FORMAT - release.formatsBehind;
    },
    planWorkflow(workflow) {
      const plan = planWorkflow(workflow);
      if (release.swapsBranches) for (const ids of Object.values(plan.ranks)) [ids[1], ids[2]] = [ids[2], ids[1]];
      return plan;
    },
  };
});
afterEach(() => void Object.assign(release, { formatsBehind: 0, swapsBranches: false }));

describe('a run finishes on the version it started on', () => {
  test('under a release that would rank its nodes otherwise', async ({ server, weft }) => {
    const review = (id: string) => ({ id, type: 'human', outputMapping: { [id]: '$.comment' } });
    const flow = forkOf(review('left'), review('right'));
    Object.assign(flow.nodes.at(-1), { output: { left: '$.left', right: '$.right' } });
    const run = await (await weft.publish(flow)).start().untilWaiting();

    release.swapsBranches = true;
    await server.restart();
    for (const nodeId of ['left', 'right']) await run.approve({ nodeId, comment: `from the ${nodeId}` });

    expect(await run.output()).toEqual({ left: 'from the left', right: 'from the right' });
  });

  test('a release that does not know its format leaves it for one that does', async ({ server, weft }) => {
    await server.restart({ worker: false });
    const run = await (await weft.publish(echoFlow())).start({ value: 1 });

    release.formatsBehind = 1;
    await server.restart();
    await expect.poll(() => server.logs.join(), { timeout: 20_000 }).toContain('only a newer Weft can run');
    const left = await server.inspect((tx) => tx.run.findUnique({ where: { id: run.id } }));
    expect(left).toMatchObject({ status: 'QUEUED', epoch: 0, setbacks: 0 });

    release.formatsBehind = 0;
    await server.restart();
    expect(await run.output()).toEqual({ value: 1 });
  });
});
