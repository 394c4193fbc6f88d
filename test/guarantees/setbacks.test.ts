// What a worker that stays alive makes of a database that fails it.
import { describe, expect, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { defineNodeType } from '../../src/nodes/node-type.js';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { createGate } from '../support/loopback.js';
import { hang } from '../support/tool-server.js';
import { testWith } from '../support/weft.js';
import { createFaults } from './faults.js';
import { addTool, call, flowOf } from './shop.js';

const faults = createFaults();
const charge = vi.fn(async () => ({ result: 'charged' }));
/** Unlike a tool, it needs nothing from the database before it acts. */
const charging = defineNodeType({
  type: 'charging',
  description: 'Does what may not be repeated.',
  config: z.strictObject({}),
  result: { result: { type: 'any' } },
  effect: 'write',
  execute: charge,
});
const test = testWith({ onFaultPoint: faults.onFaultPoint, nodeTypes: [charging] });
const fail = () => Promise.reject(new Error('the connection was dropped'));

/** Fails the next transaction that reads a capability. */
function failReadingCapability({ services: { db } }) {
  const withTenant = db.withTenant.bind(db);
  const spy = vi.spyOn(db, 'withTenant').mockImplementation((id, work) => {
    const failing = (tx) => (statement) =>
      statement.text.includes('FROM capabilities') ? (spy.mockRestore(), fail()) : tx.queryLast(statement);
    return withTenant(id, (tx) =>
      work(new Proxy(tx, { get: (_, key) => (key === 'queryLast' ? failing(tx) : tx[key]) })),
    );
  });
  onTestFinished(() => spy.mockRestore());
}

const interruptionsOf = (server, run) =>
  server.logs.filter((line) => line.includes(run.id) && line.includes('interrupted')).length;

describe('a passing database error costs a call that may not be repeated nothing', () => {
  test.for([
    ['its intent is not committed', 'beforeCommit', 1],
    ['its intent is committed, and the worker is not told', 'afterCommit', 1],
    ['its answer is not committed', 'beforeCommit', 2],
    ['its answer is committed, and the worker is not told', 'afterCommit', 2],
  ] as const)('%s', async ([, point, nth], { server, weft, tools }) => {
    await addTool(weft, tools, 'POST', 'pay', 'paid');
    await addTool(weft, tools, 'GET', 'look', 'seen');
    faults.at(point, fail, { nth });

    const run = await (await weft.publish(flowOf(call('pay'), call('look')))).start();

    expect(await run.output()).toEqual({ result: 'seen' });
    expect(await run.step('pay')).toMatchObject({ attempts: 1, output: { result: 'paid' } });
    expect(tools.callsTo('/pay')).toHaveLength(1);
    expect(interruptionsOf(server, run)).toBe(1);
  });

  test('it is under way, and the database stays away for several tries', async ({ server, weft, tools }) => {
    const payment = createGate();
    await addTool(weft, tools, 'POST', 'pay', () => payment.opened.then(() => 'paid'));
    const run = await (await weft.publish(flowOf(call('pay')))).start();
    await tools.untilCall('/pay');
    const { db } = server.services;

    const away = vi.spyOn(db, 'withTenant').mockImplementation(fail);
    onTestFinished(() => away.mockRestore());
    await db.queuePool.query(`SELECT pg_notify('weft', $1)`, [JSON.stringify([`holder:${run.id}`, '', 1])]);
    await expect.poll(() => interruptionsOf(server, run), { timeout: 20_000 }).toBeGreaterThan(5);
    away.mockRestore();
    payment.open();

    expect(await run.output()).toEqual({ result: 'paid' });
    expect(tools.callsTo('/pay')).toHaveLength(1);
  });

  test('its tool cannot be loaded', async ({ server, weft, tools }) => {
    await addTool(weft, tools, 'POST', 'pay', 'paid');
    faults.at('afterCommit', () => failReadingCapability(server));

    const run = await (await weft.publish(flowOf(call('pay')))).start();

    expect(await run.output()).toEqual({ result: 'paid' });
    expect(interruptionsOf(server, run)).toBe(1);
    expect(JSON.stringify([await run.steps(), await run.events()])).not.toContain('dropped');
  });
});

test('a call that this worker never sent is in doubt once another has had the run', async ({ server, weft, tools }) => {
  await addTool(weft, tools, 'POST', 'pay');
  const pause = faults.pauseAt('afterCommit');
  faults.at('afterCommit', fail);
  const run = await (await weft.publish(flowOf(call('pay')))).start();
  await pause.reached;

  await server.inspect((tx) => tx.run.update({ where: { id: run.id }, data: { heldBy: 'another' } }));
  pause.resume();

  expect(await run.output()).toEqual({ branch: 'error' });
  expect(tools.calls).toEqual([]);
});

test('a worker whose lease has lapsed holds back a call that it has yet to send', async ({ server, weft }) => {
  const pause = faults.pauseAt('beforeCall');
  const run = await (await weft.publish(flowOf({ id: 'pay', type: 'charging' }))).start();
  await pause.reached;

  await server.services.db.queuePool.query('DELETE FROM pgboss.job WHERE singleton_key = $1', [run.id]);
  await server.untilListeners(`holder:${run.id}`, 0);
  pause.resume();
  await server.inspect((tx) => tx.run.update({ where: { id: run.id }, data: { heldBy: 'another' } }));
  await server.runChore('sweep');

  expect(await run.output()).toEqual({ branch: 'error' });
  expect(charge).not.toHaveBeenCalled();
});

test.for([
  ['disk_full', 'events'],
  ['disk_full', 'steps'],
  ['too_many_connections', 'steps'],
])('a run outlasts %s as it writes its %s', async ([condition, table], { server, weft }) => {
  const workflow = await weft.publish(echoFlow());
  const sql = (text) => server.services.db.queuePool.query(text);
  const makeRoom = () => sql('DROP FUNCTION IF EXISTS no_room CASCADE');
  onTestFinished(makeRoom);
  await sql(`
    CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ${condition}; END';
    CREATE TRIGGER no_room BEFORE INSERT ON ${table} FOR EACH ROW EXECUTE FUNCTION no_room()`);

  const run = await workflow.start({ value: 1 });
  await expect.poll(() => interruptionsOf(server, run), { timeout: 30_000 }).toBeGreaterThanOrEqual(5);
  await makeRoom();

  expect(await run.output()).toEqual({ value: 1 });
});

test('a run whose commit always fails is failed, and its parent is told', async ({ weft }) => {
  await weft.publish(echoFlow());
  for (const nth of [1, 2, 3, 4, 5]) faults.at('finishing', fail, { nth });
  const parent = chain([
    { id: 'child', type: 'subgraph', workflow: 'echo' },
    { id: 'done', type: 'end' },
  ]);

  expect(await (await weft.publish(parent)).start().error()).toMatchObject({ code: 'RUN_ABANDONED', nodeId: 'child' });
});

test('setbacks are forgotten when a run makes progress', async ({ server, weft, tools }) => {
  await addTool(weft, tools, 'GET', 'look');
  await addTool(weft, tools, 'GET', 'slow', hang);
  const pause = faults.pauseAt('afterCall');
  const run = await (await weft.publish(flowOf(call('look'), call('slow')))).start();
  const where = { id: run.id };
  await pause.reached;

  await server.inspect((tx) => tx.run.update({ where, data: { setbacks: 4 } }));
  pause.resume();
  await tools.untilCall('/slow');

  expect(await server.inspect((tx) => tx.run.findUnique({ where }))).toMatchObject({ setbacks: 0 });
  await run.cancel();
});

test('runs that were taken over twice go on one at a time', async ({ launch }) => {
  const { server, weft } = await launch({ worker: false, onFaultPoint: faults.onFaultPoint });
  const workflow = await weft.publish(echoFlow());
  const runs = [await workflow.start({ value: 1 }), await workflow.start({ value: 1 })];
  await server.inspect((tx) => tx.run.updateMany({ data: { heldBy: 'the dead', setbacks: 1 } }));
  const pause = faults.pauseAt('beforeCommit');

  server.work();
  await pause.reached;

  const read = (tx) =>
    tx.run.findMany({ select: { status: true, heldBy: true, setbacks: true }, orderBy: { status: 'asc' } });
  await expect
    .poll(() => server.inspect(read), { timeout: 4000 })
    .toEqual([
      { status: 'QUEUED', heldBy: null, setbacks: 2 },
      { status: 'RUNNING', heldBy: expect.any(String), setbacks: 2 },
    ]);
  pause.resume();
  for (const run of runs) expect(await run.output()).toEqual({ value: 1 });
});

test('the sweep gives a job to each run that could move and has none', async ({ launch }) => {
  const { server, weft } = await launch();
  const approval = await weft.publish(approvalFlow());
  const timer = await weft.publish(
    chain([
      { id: 'pause', type: 'wait', durationMs: 3_600_000 },
      { id: 'done', type: 'end' },
    ]),
  );
  const [decided, undecided] = [await approval.start().untilWaiting(), await approval.start().untilWaiting()];
  const overdue = await timer.start();
  await overdue.untilEvent('RUN_WAITING');
  await server.restart({ worker: false });
  await decided.approve();
  // As a child leaves its parent: answered, and still said to wait.
  await server.inspect((tx) => tx.run.update({ where: { id: decided.id }, data: { status: 'WAITING' } }));
  const queued = await (await weft.publish(echoFlow())).start({ value: 1 });
  const sql = (text) => server.services.db.queuePool.query(text);
  await sql('DELETE FROM pgboss.job WHERE start_after <= now()');
  server.advanceClock(7_200_000);

  await server.runChore('sweep');
  await server.runChore('sweep');

  const { rows } = await sql('SELECT singleton_key AS id FROM pgboss.job WHERE start_after <= now()');
  expect(rows).toHaveLength(3);
  expect(rows).toEqual(expect.arrayContaining([decided, overdue, queued].map(({ id }) => ({ id }))));
  server.work();
  for (const run of [decided, overdue, queued]) await run.output();
  expect(await undecided.status()).toBe('WAITING');
});
