import { EventEmitter, once } from 'node:events';
import { expect } from 'vitest';
import { kit } from '../../../src/nodes/plugins/kit.js';
import { casesOf } from '../../support/cases.js';
import { chain, echoFlow } from '../../support/flows.js';
import { testWith } from '../../support/weft.js';

/** Keeps a rehearsal going round a loop for as long as `busy` is set. */
const spinner = Object.assign(new EventEmitter(), { busy: false });
const spin = kit.defineNodeType({
  type: 'spin',
  description: 'Says whether to go on.',
  config: kit.z.strictObject({}),
  result: { busy: { type: 'boolean' } },
  effect: 'none',
  execute() {
    spinner.emit('spinning');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    return { busy: spinner.busy };
  },
});
const test = testWith({ nodeTypes: [spin] });

const echoesOne = { name: 'Echoes', input: { value: 1 }, expect: { output: { value: 1 } } };
const broken = { ...echoFlow(), nodes: chain([{ id: 'done', type: 'end', output: { value: 0 } }]).nodes };

async function gated(weft, ir, definition) {
  const workflow = await weft.publish(ir);
  const cases = casesOf(weft, workflow);
  await cases.save(definition);
  await cases.require();
  return { workflow, cases };
}

const liveVersion = async (workflow) => (await workflow.read('liveVersion { version }')).liveVersion.version;

test('a draft is published only if the required cases pass', async ({ weft }) => {
  const { workflow, cases } = await gated(weft, echoFlow(), echoesOne);
  expect(await workflow.read('casesRequired')).toEqual({ casesRequired: true });
  await workflow.save(broken);

  expect(await weft.attempt('workflowPublish', { workflowId: workflow.id }, 'casesReport { passed }')).toMatchObject({
    casesReport: { passed: false },
    userErrors: [{ code: 'CASES_FAILED', message: expect.stringContaining('"Echoes": `output.value` is 0') }],
  });
  await expect(workflow.publish(undefined, { canaryPercent: 10 })).rejects.toMatchObject({ code: 'CASES_FAILED' });
  expect(await liveVersion(workflow)).toBe('1.0.0');

  expect(await workflow.publish(echoFlow())).toBe('1.0.1');
  await cases.require(false);
  expect(await workflow.publish(broken)).toBe('1.0.2');
});

test('deleting every case is no way round, and a draft with errors is told of those', async ({ weft }) => {
  const { workflow, cases } = await gated(weft, echoFlow(), echoesOne);
  await cases.delete('Echoes');

  await expect(workflow.publish(broken)).rejects.toThrow('has none');
  await expect(workflow.publish({ ...broken, nodes: [] })).rejects.toMatchObject({ code: 'DRAFT_INVALID' });
});

test('an editor cannot lift the requirement, and a publisher who may not read learns only the count', async ({
  weft,
}) => {
  const { workflow } = await gated(weft, echoFlow(), echoesOne);
  await workflow.save(broken);
  await weft.mutate('roleCreate', { name: 'editor', permissions: ['workflows.read', 'workflows.edit'] });
  await weft.mutate('roleCreate', { name: 'publisher', permissions: ['workflows.publish'] });

  await expect(casesOf(await weft.as('editor'), workflow).require(false)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  const publisher = await weft.as('publisher');
  expect(
    await publisher.attempt('workflowPublish', { workflowId: workflow.id }, 'casesReport { passed }'),
  ).toMatchObject({
    casesReport: null,
    userErrors: [{ message: "1 of the workflow's 1 required cases failed." }],
  });
});

const body = {
  nodes: [
    { id: 'pass', type: 'start', next: 'spin' },
    { id: 'spin', type: 'spin', outputMapping: { busy: '$.busy' }, next: [] },
  ],
};
const slow = chain(
  [
    { id: 'round', type: 'loop', while: '$.busy', maxIterations: 25_000, body },
    { id: 'sub', type: 'subgraph', workflow: 'echo' },
  ],
  { stateSchema: { busy: { type: 'boolean', default: true } } },
);

test.for([
  ['the draft is saved', ({ workflow }) => workflow.save({ ...broken, id: 'flow' })],
  ['a case is saved', ({ cases }) => cases.save({ name: 'Fails', expect: { status: 'FAILED' } })],
  ['a case is deleted', ({ cases }) => cases.delete('Spins')],
  ['a child is published', ({ child }) => child.publish(broken)],
])('a publish is refused if %s while its cases run', async ([, change], { weft }) => {
  const child = await weft.publish(echoFlow());
  const { workflow, cases } = await gated(weft, slow, { name: 'Spins' });
  spinner.busy = true;
  const spinning = once(spinner, 'spinning');
  const publishing = weft.attempt('workflowPublish', { workflowId: workflow.id });

  await spinning;
  await change({ workflow, cases, child }).finally(() => (spinner.busy = false));

  expect((await publishing).userErrors).toMatchObject([{ code: 'CASES_STALE' }]);
  expect(await liveVersion(workflow)).toBe('1.0.0');
});
