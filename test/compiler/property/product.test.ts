import { EventEmitter, once } from 'node:events';
import { expect } from 'vitest';
import { reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';
import { cases, failureOf, programOf, scale } from './cases.js';
import { compare } from './compare.js';
import { answer } from './data.js';
import { runInMemory } from './memory-run.js';
import { createRandom } from './random.js';

const SEEDS = 26;
/** Every answer costs a commit, so long runs are left to the test in memory. */
const isShort = ({ workflow, seed }) => runInMemory(programOf(workflow), seed).steps.length <= 80;

/** Answers the run's calls and approvals one at a time, in the seed's order, until it ends. */
async function drive(weft, tools, published, seed) {
  const random = createRandom(seed);
  const signals = new EventEmitter();
  const held = new Set<() => void>();
  let changes = 0;
  const changed = (what) => signals.emit('change', what, ++changes);

  tools.route('POST /ask', async ({ body }) => {
    await new Promise<void>((resolve) => {
      const release = () => held.delete(release) && resolve();
      held.add(release);
      changed('call');
    });
    const { ok, value } = answer(body);
    return ok ? value : reply(400);
  });
  const decide = ({ id, context }) => weft.attempt('approvalDecide', { approvalId: id, approved: answer(context).ok });

  const run = await published.start({});
  const following = (async () => {
    for await (const event of run.follow({ selection: 'type' })) changed(event.type);
  })();
  for (;;) {
    const known = changes;
    const { status, pendingApprovals } = await run.read('status pendingApprovals { id context }');
    if (status === 'COMPLETED' || status === 'FAILED') break;
    const moves = [...held, ...pendingApprovals.map((approval) => () => decide(approval))];
    if (moves.length > 0) await random.pick(moves)();
    else if (changes === known) await once(signals, 'change');
  }
  await following;
  const { status, output, error } = await run.read('status output error { code }');
  return {
    status,
    output: output ?? undefined,
    code: error?.code,
    steps: await run.steps('nodeId iteration visit status'),
  };
}

test(
  'generated graphs mean the same through the API, with real calls and approvals',
  { timeout: 180_000 * scale },
  async ({ weft, tools }) => {
    await weft.registerTool(tools.tool('ask', 'POST /ask'));
    const used = new Set();
    for (const [index, generated] of [...cases(SEEDS)].filter(isShort).entries()) {
      const { seed, workflow, tangled } = generated;
      try {
        const run = await drive(weft, tools, await weft.publish({ ...workflow, id: `generated_${index}` }), seed);
        for (const feature of compare(workflow, run, { ordered: !tangled }).features) used.add(feature);
      } catch (error) {
        throw failureOf(generated, error);
      }
    }
    expect([...used]).toEqual(
      expect.arrayContaining(['tool', 'human', 'wait', 'loop', 'cycle', 'first join', 'error edge']),
    );
  },
);
