import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { chain } from '../../test/support/flows.js';
import { createGate } from '../../test/support/loopback.js';
import { createTenant } from '../../test/support/tenant.js';
import { startToolServer } from '../../test/support/tool-server.js';
import { times } from '../capacity/deployment.js';
import { type Weft, atEnd } from './deployment.js';

const CALLS = 4;
const SECRET = 'a-secret-that-no-subscriber-sees';
const SELECTION = 'sequence type nodeId text step { status input output stateChanges { field after } childRun { id } }';

const call = (_: unknown, turn: number) => ({
  id: `call_${turn}`,
  type: 'tool',
  toolName: 'hold',
  timeoutMs: 240_000,
  inputMapping: { run: '$.run', turn, token: '$.token' },
  outputMapping: { turns: '$.result.turns' },
});
const flow = chain(
  [...Array.from({ length: CALLS }, call), { id: 'done', type: 'end', output: { turns: '$.turns' } }],
  {
    stateSchema: { run: { type: 'integer' }, turns: { type: 'integer' }, token: { type: 'string', sensitive: true } },
  },
);

/**
 * Starts runs, and holds each in its first call. A later call is answered once all the run's subscribers have heard of
 * it, so every event is read live, and a busy machine cannot save queries by falling behind.
 */
export async function holdRuns(weft: Weft, count: number, subscribersOfEach: number) {
  const tenant = await createTenant(weft);
  const released = createGate();
  const turns = Array.from({ length: count }, () => Array.from({ length: CALLS }, () => countTo(subscribersOfEach)));
  const tools = await startToolServer({
    async '/hold'({ body: { run, turn } }) {
      await Promise.all([released.opened, turns[run][turn].reached]);
      return { turns: turn + 1 };
    },
  });
  atEnd(tools.close);
  await tenant.registerTool(tools.tool('hold', 'POST /hold'));
  const workflow = await tenant.publish(flow);
  const viewers = await times(subscribersOfEach, () => tenant.as('viewer'));
  const runs = await times(count, (run) => workflow.start({ run, token: SECRET }));
  await tools.untilCall('/hold', count);
  let hearing: Promise<{ sequence: number; type: string }[][][]>;

  async function listen(viewer, index: number) {
    const events = [];
    for await (const event of viewer.run(runs[index]).follow({ selection: SELECTION })) {
      events.push(event);
      if (event.type === 'STEP_STARTED') turns[index][/^call_(\d+)$/.exec(event.nodeId)?.[1]]?.count();
    }
    return events;
  }

  return {
    /** Each subscriber has a socket of its own, and those of one run have different keys. */
    async subscribe() {
      hearing = Promise.all(runs.map((_, index) => Promise.all(viewers.map((viewer) => listen(viewer, index)))));
      await Promise.race([hearing, Promise.all(turns.map(([first]) => first.reached))]);
    },
    /** Lets the runs go on, and resolves when every subscription has ended. */
    async release() {
      released.open();
      await hearing;
    },
    /** Gives how many subscribers heard anything but the stored events. */
    async check() {
      const heard = await hearing;
      assert(!JSON.stringify(heard).includes(SECRET), 'A subscriber saw a sensitive value.');
      const wrong = await times(count, async (index) => {
        const stored = await runs[index].events({ selection: 'sequence type' });
        assert.deepEqual((await runs[index].read('output')).output, { turns: CALLS });
        const outlines = heard[index].map((events) => events.map(({ sequence, type }) => ({ sequence, type })));
        return outlines.filter((outline) => !isDeepStrictEqual(outline, stored));
      });
      await tenant.close();
      return wrong.flat().length;
    },
  };
}

function countTo(total: number) {
  const { opened, open } = createGate();
  let left = total;
  if (left === 0) open();
  return {
    reached: opened,
    count() {
      if (--left === 0) open();
    },
  };
}
