import { describe, expect, vi } from 'vitest';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { abortingAt, rowsMentioning } from '../../support/leftovers.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { deletionMs: 100_000 } });

const DAY = 24 * 60 * 60_000;
const stateSchema = { value: { type: 'any' } };
const done = { id: 'done', type: 'end', output: { value: '$.value' } };
const review = { id: 'review', type: 'human' };
const callOf = (workflow: string) => ({ id: 'call', type: 'subgraph', workflow, inputMapping: { value: '$.value' } });
const caller = (id: string, ...nodes) => chain([...nodes, done], { id, stateSchema });
const remove = (weft, { id }) => weft.mutate('workflowDelete', { workflowId: id }, 'deletedId finished');
const programsOf = (server, { tenantId }) => server.inspect((tx) => tx.program.count({ where: { tenantId } }));

/** All that a tenant with no workflow has. Jobs that are due go as a worker gets to them. */
async function expectOnlyAccountsLeft(server, { tenantId }) {
  const accounts = ['api_keys', 'audit_entries', 'members', 'queued_tallies', 'sessions', 'tenants', 'workspaces'];
  const others = async () =>
    Object.keys(await rowsMentioning(server, tenantId)).filter((name) => !accounts.includes(name));
  await vi.waitFor(async () => expect(await others()).toEqual([]), 5000);
}

/** A workflow with two versions, a schedule, a conversation, a draft's run, a large value, a decision and an alarm. */
async function busyWorkflow(weft, where = {}) {
  const flow = caller('busy', { ...review, timeoutMs: DAY });
  const workflow = await weft.publish(flow, where);
  await workflow.publish();
  await weft.mutate('scheduleCreate', { workflowId: workflow.id, name: 'Yearly', cron: '0 0 1 1 *', timeZone: 'UTC' });
  for (const draft of [false, true]) {
    const run = await workflow.start({ value: 'large '.repeat(5000) }, { draft }).untilWaiting();
    await run.approve();
    await run.untilFinished();
  }
  const turn = await weft.mutate('chatSend', { workflowId: workflow.id, message: 'Hello' }, 'run { id }');
  await weft.run(turn.run).cancel();
  return workflow;
}

test('a workspace takes any name that is free', async ({ weft }) => {
  const rename = (name) =>
    weft.mutate('workspaceRename', { workspaceId: weft.workspaceId, name }, 'workspace { name }');
  await weft.createWorkspace('Taken');

  expect(await rename('Sales')).toEqual({ workspace: { name: 'Sales' } });
  await expect(rename('Taken')).rejects.toMatchObject({ code: 'ALREADY_EXISTS', path: 'name' });
});

test('every table that names a workspace or a workflow hangs from it by foreign keys', async ({ server }) => {
  const loose = await server.inspect(
    (tx) => tx.$queryRaw`
      WITH RECURSIVE below (owner, part) AS (
        VALUES ('workspace_id', 'workspaces'::regclass::oid), ('workflow_id', 'workflows'::regclass::oid)
        UNION
        SELECT owner, conrelid FROM below JOIN pg_constraint ON confrelid = part AND confdeltype = 'c'
      )
      SELECT DISTINCT relname::text AS name FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
      WHERE relkind = 'r' AND attname IN ('workspace_id', 'workflow_id')
        AND (attname::text, attrelid) NOT IN (SELECT owner, part FROM below) ORDER BY 1`,
  );

  expect(loose).toEqual([{ name: 'audit_entries' }, { name: 'daily_usage' }]);
});

describe('deleting a workflow', () => {
  test('leaves nothing of it, and frees its key', async ({ server, weft }) => {
    const workflow = await busyWorkflow(weft);

    expect(await remove(weft, workflow)).toEqual({ deletedId: workflow.id, finished: true });

    await expectOnlyAccountsLeft(server, weft);
    expect(await workflow.read()).toBeNull();
    await weft.create(caller('busy'));
  });

  test('keeps a large value that another run shares', async ({ weft }) => {
    const value = 'large '.repeat(5000);
    const run = await (await weft.publish(echoFlow())).start({ value }).untilFinished();

    await remove(weft, await busyWorkflow(weft));

    expect(await run.read('input')).toEqual({ input: { value } });
  });

  test('is refused by name while a run, a live version or an agent needs it', async ({ weft }) => {
    const echo = await weft.publish(echoFlow());
    const middle = await weft.publish(caller('middle', callOf('echo')));
    const top = await weft.publish(caller('top', review, callOf('middle')));
    await middle.publish(caller('middle'));
    const run = await top.start().untilWaiting();
    const agent = { name: 'parrot', workflowId: echo.id, inputSchema: true, outputSchema: true };
    await weft.mutate('agentRegister', agent);

    await expect(remove(weft, echo)).rejects.toThrow(
      `IN_USE: The workflow "echo" cannot be deleted: it is used by the unfinished run ${run.id} and the live version top 1.0.0 and the agent parrot.`,
    );
    await expect(remove(weft, top)).rejects.toThrow(run.id);
    expect(await echo.start({ value: 1 }).output()).toEqual({ value: 1 });
  });

  test('takes the child runs of its runs, and no others', async ({ weft }) => {
    const echo = await weft.publish(echoFlow());
    const own = await echo.start({ value: 1 }).untilFinished();
    const parent = await weft.publish(caller('parent', callOf('echo')));
    await parent.start({ value: 2 }).output();

    await remove(weft, parent);

    expect(await echo.read('runs { nodes { id } }')).toEqual({ runs: { nodes: [{ id: own.id }] } });
  });

  test("leaves a former caller's runs as summaries, and its old version failing clearly", async ({ server, weft }) => {
    const echo = await weft.publish(echoFlow());
    const parent = await weft.publish(caller('parent', callOf('echo')));
    const run = await parent.start({ value: 2 }).untilFinished();
    await parent.publish(caller('parent'));

    await remove(weft, echo);
    await server.restart();

    expect(await run.read('status detail output')).toEqual({ status: 'COMPLETED', detail: 'SUMMARY', output: null });
    expect((await run.steps('childRun { id }')).filter(({ childRun }) => childRun)).toEqual([]);
    expect((await parent.start({}, { version: '1.0.0' }).error()).message).toContain('has been deleted');
    await remove(weft, parent);
    await expectOnlyAccountsLeft(server, weft);
  });

  test("leaves its IR to a draft's run that names it, until retention takes that", async ({ launch }) => {
    const { server, weft } = await launch({ limits: { deletionMs: 100_000 } });
    const echo = await weft.publish(echoFlow());
    await (await weft.create(caller('parent', callOf('echo')))).start({}, { draft: true }).untilFinished();
    await remove(weft, echo);
    expect(await programsOf(server, weft)).toBe(2);

    server.advanceClock(91 * DAY);
    await server.runChore('retention');

    expect(await programsOf(server, weft)).toBe(0);
  });

  test('and starting it at the same moment never both succeed', async ({ weft }) => {
    for (let round = 0; round < 5; round++) {
      const workflow = await weft.publish({ ...approvalFlow(), id: `race${round}` });
      const outcomes = await Promise.allSettled([remove(weft, workflow), workflow.start()]);
      expect(outcomes.map(({ reason }) => reason?.code ?? 'OK').join()).toMatch(/^(OK,NOT_FOUND|IN_USE,OK)$/);
    }
  });
});

describe('deleting a workspace', () => {
  test('is refused while a run is unfinished', async ({ weft }) => {
    const run = await (await weft.publish(approvalFlow())).start().untilWaiting();

    await expect(weft.mutate('workspaceDelete', { workspaceId: weft.workspaceId })).rejects.toThrow(
      `IN_USE: The workspace "Main" cannot be deleted: it is used by the unfinished run ${run.id}.`,
    );
  });

  test('takes its workflows and the roles in it, and leaves its keys their names', async ({ server, weft }) => {
    const workspaceId = await weft.createWorkspace('Old');
    const [key, member] = [await weft.as('developer', { workspaceId }), await weft.member('viewer', { workspaceId })];
    await busyWorkflow(weft, { workspaceId });
    await key.create(echoFlow(), { workspaceId });

    expect(await weft.mutate('workspaceDelete', { workspaceId }, 'finished')).toEqual({ finished: true });

    await expectOnlyAccountsLeft(server, weft);
    expect(Object.keys(await rowsMentioning(server, workspaceId))).toEqual(['audit_entries']);
    await expect(key.query('{ viewer { permissions } }')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    expect(await member.query('{ viewer { permissions } }')).toEqual({ viewer: { permissions: [] } });
    expect(await weft.query(`{ auditLog(actorId: "${key.keyId}") { nodes { actor { name } } } }`)).toEqual({
      auditLog: { nodes: [{ actor: { name: 'developer' } }] },
    });
    await weft.createWorkspace('Old');
  });

  test('admits nothing new meanwhile, and goes on wherever it was cut short', async ({ server, weft }) => {
    const workflow = await busyWorkflow(weft);
    const where = { id: weft.workspaceId };
    await server.inspect((tx) => tx.workspace.update({ where, data: { deletedAt: new Date() } }));
    const read = async () => (await weft.query(`{ workspace(id: "${where.id}") { deleting } }`)).workspace;
    expect(await read()).toEqual({ deleting: true });
    await expect(workflow.start()).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(weft.create(echoFlow())).rejects.toMatchObject({ code: 'NOT_FOUND' });

    let turns = 0;
    for (; await read(); turns++) await server.runChore('deletion', abortingAt(3 + 5 * turns));

    expect(turns).toBeGreaterThan(3);
    await expectOnlyAccountsLeft(server, weft);
  });
});
