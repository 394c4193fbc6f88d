import { expect } from 'vitest';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { test } from '../../support/weft.js';

const DIFF = `query ($id: ID!, $from: String!, $to: String!) {
  workflowDiff(workflowId: $id, from: $from, to: $to) {
    breaking suggestedVersion changes { nodeId path before after summary breaking }
  }
}`;
const diff = async (weft, { id }, from, to = 'draft') => (await weft.query(DIFF, { id, from, to })).workflowDiff;
const rollBack = (weft, { id }, version) =>
  weft.mutate('workflowRollback', { workflowId: id, version }, 'workflow { liveVersion { version } }');
const done = { id: 'done', type: 'end' };
const parentOf = (child, keys = {}) =>
  chain([{ id: 'call', type: 'subgraph', workflow: child, ...keys }, done], { id: `over_${child}` });
const calling = (id) => chain([{ id: 'look', type: 'tool', toolName: 'lookup' }, done], { id });

test('a diff of versions or the draft says what breaks, and suggests the next number', async ({ weft }) => {
  const workflow = await weft.publish(approvalFlow({ answer: 'old' }));
  await workflow.publish(approvalFlow({ answer: 'new' }), { version: '1.4.2' });

  expect(await diff(weft, workflow, '1.4.2')).toEqual({ breaking: false, suggestedVersion: null, changes: [] });
  expect(await diff(weft, workflow, '1.0.0', '1.4.2')).toMatchObject({
    suggestedVersion: '1.4.3',
    changes: [{ nodeId: 'approved', path: '/nodes/2/output/answer', before: 'old', after: 'new', breaking: false }],
  });

  const taking = (required) => ({
    ...approvalFlow({ answer: 'new' }),
    stateSchema: { note: { type: 'string', required } },
  });
  await workflow.save(taking(false));
  expect(await diff(weft, workflow, '1.4.2')).toMatchObject({ breaking: false, suggestedVersion: '1.5.0' });
  await workflow.save(taking(true));
  expect(await diff(weft, workflow, '1.4.2')).toMatchObject({
    breaking: true,
    suggestedVersion: '2.0.0',
    changes: [{ before: null, breaking: true }],
  });

  await workflow.save({ nodes: 'none' });
  expect((await diff(weft, workflow, 'draft', '1.0.0')).changes).not.toEqual([]);
  expect(await diff(weft, workflow, '9.9.9')).toBeNull();
});

test('a very long diff lists what breaks first, and counts the rest', async ({ weft }) => {
  const workflow = await weft.publish(chain([done]));
  const optional = Array.from({ length: 1200 }, (_, index) => [`a${index}`, { type: 'string' }]);
  const stateSchema = { ...Object.fromEntries(optional), z: { type: 'string', required: true } };
  await workflow.save(chain([done], { stateSchema }));

  const { workflowDiff } = await weft.query(
    'query ($id: ID!) { workflowDiff(workflowId: $id, from: "1.0.0", to: "draft") { changeCount changes { path } } }',
    { id: workflow.id },
  );

  expect([workflowDiff.changeCount, workflowDiff.changes.length]).toEqual([1201, 1000]);
  expect(workflowDiff.changes[0]).toEqual({ path: '/stateSchema/z' });
});

test('a diff sees a child that would be pinned to another version', async ({ weft }) => {
  const child = await weft.publish(echoFlow());
  const parent = await weft.publish(parentOf('echo'));
  await child.publish();

  const moved = [{ nodeId: 'call', summary: 'In the node "call", `version` is now "1.0.1" instead of "1.0.0".' }];
  expect((await diff(weft, parent, '1.0.0')).changes).toMatchObject(moved);
  await parent.publish();
  expect((await diff(weft, parent, '1.0.0', '1.0.1')).changes).toMatchObject(moved);
  await parent.save(parentOf('echo', { version: '1.0.0' }));
  expect((await diff(weft, parent, '1.0.0')).changes).toEqual([]);
});

test('a rollback takes the next run, and leaves runs in flight and the draft alone', async ({ weft }) => {
  const workflow = await weft.publish(approvalFlow({ answer: 'old' }));
  await workflow.publish(approvalFlow({ answer: 'new' }));
  const inFlight = await workflow.start().untilWaiting();

  expect(await rollBack(weft, workflow, '1.0.0')).toEqual({ workflow: { liveVersion: { version: '1.0.0' } } });
  const next = await workflow.start().untilWaiting();
  await Promise.all([inFlight.approve(), next.approve()]);

  expect([await inFlight.output(), await next.output()]).toEqual([{ answer: 'new' }, { answer: 'old' }]);
  expect((await workflow.read()).draft.ir).toEqual(approvalFlow({ answer: 'new' }));
  await expect(rollBack(weft, workflow, '3.0.0')).rejects.toMatchObject({ code: 'NOT_FOUND', path: 'version' });
});

test('a rollback is refused while a capability of the version, or of its child, is gone or does not fit', async ({
  weft,
  tools,
}) => {
  const register = (rest = {}) => weft.registerTool(tools.tool('lookup', 'GET /orders', rest));
  const tool = await register();
  const child = await weft.publish(calling('child'));
  const parent = await weft.publish(parentOf('child'));
  await Promise.all([child.publish(echoFlow()), parent.publish(echoFlow())]);
  const expectRefused = async (code, told) => {
    for (const workflow of [child, parent]) {
      await expect(rollBack(weft, workflow, '1.0.0')).rejects.toMatchObject({
        code,
        message: expect.stringMatching(told),
      });
      expect((await workflow.read()).liveVersion.version).toBe('1.0.1');
    }
  };

  await weft.mutate('toolUpdate', { toolId: tool.id, inputSchema: { type: 'object', required: ['orderId'] } });
  await expectRefused('VERSION_UNFIT', /"look" of "child".*tool "lookup" needs the input "orderId"/);
  await weft.mutate('toolDelete', { toolId: tool.id });
  await expectRefused('CAPABILITY_UNKNOWN', /"look" of "child".*no tool "lookup"/);

  const again = await register();
  await rollBack(weft, parent, '1.0.0');
  await expect(weft.mutate('toolDelete', { toolId: again.id })).rejects.toMatchObject({ code: 'IN_USE' });
});

test('a rollback is refused once a child has been deleted, even if another has taken its key', async ({ weft }) => {
  const child = await weft.publish(echoFlow());
  const parent = await weft.publish(parentOf('echo'));
  await parent.publish(chain([done]));
  await weft.mutate('workflowDelete', { workflowId: child.id });
  await weft.publish(echoFlow());

  await expect(rollBack(weft, parent, '1.0.0')).rejects.toThrow(
    'The workflow "echo", which "over_echo" runs, has been deleted.',
  );
});

test('restoring a version replaces the draft only at its revision, and not what is live', async ({ weft }) => {
  const first = { ...approvalFlow({ answer: 'old' }), name: 'First', layout: { zoom: 2 } };
  const workflow = await weft.publish(first);
  await workflow.publish(approvalFlow({ answer: 'new' }));
  const restore = (expectedRevision, version = '1.0.0') =>
    weft.mutate(
      'workflowDraftRestore',
      { workflowId: workflow.id, version, expectedRevision },
      'workflow { name liveVersion { version } draft { ir revision } }',
    );

  await expect(restore(1)).rejects.toMatchObject({ code: 'DRAFT_STALE' });
  await expect(restore(2, 'draft')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect((await restore(2)).workflow).toEqual({
    name: 'First',
    liveVersion: { version: '1.0.1' },
    draft: { ir: first, revision: 3 },
  });
});

test('a version is found by its number, in its own workflow only', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  await workflow.publish(echoFlow({ name: 'Later' }), { version: '2.0.0' });
  const other = await weft.publish(approvalFlow());

  expect(await workflow.read('version(version: "1.0.0") { ir }')).toEqual({ version: { ir: echoFlow() } });
  expect(await other.read('version(version: "2.0.0") { ir }')).toEqual({ version: null });
});
