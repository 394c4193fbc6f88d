import { expect } from 'vitest';
import { scheduleChore } from '../../../src/features/schedules/ticks.js';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { createSchedule, createStillClock } from '../../support/schedules.js';
import { testWith } from '../../support/weft.js';

const clock = createStillClock();
const at = (time: string) => `2030-01-01T${time}:00.000Z`;

const test = testWith({ clock, limits: { schedules: 30 } }).extend({
  /** Sets the clock to a time of the day, and lets a worker take what is due. */
  tick: [
    async ({ server }, use) => {
      clock.set(at('00:00'));
      await use((time: string) => (clock.set(at(time)), server.runChore('schedules')));
      await server.inspect((tx) => tx.schedule.deleteMany());
    },
    { auto: true },
  ],
});

test('each tick starts one run of the version that is live, in the name of the schedule', async ({
  server,
  weft,
  tick,
}) => {
  const workflow = await weft.publish(echoFlow());
  const schedule = await createSchedule(weft, workflow, { name: 'Hourly', input: { value: 7 } });
  await workflow.save({ ...echoFlow(), nodes: chain([{ id: 'done', type: 'end', output: { edited: true } }]).nodes });

  await tick('00:59');
  expect(await schedule.read()).toMatchObject({ lastTick: null, lastRun: null, nextRunAt: at('01:00') });
  await Promise.all([tick('01:00'), tick('01:00'), tick('01:00')]);

  const [run, ...others] = await schedule.runs();
  expect([await run.output(), others]).toEqual([{ value: 7 }, []]);
  expect(await run.read('trigger startedBy { id kind name }')).toEqual({
    trigger: 'SCHEDULE',
    startedBy: { id: schedule.id, kind: 'SCHEDULE', name: 'Hourly' },
  });
  expect(await schedule.read()).toMatchObject({
    lastTick: { at: at('01:00'), outcome: 'STARTED', code: null },
    lastRun: { id: run.id },
    nextRunAt: at('02:00'),
  });
  expect(await server.inspect((tx) => tx.auditEntry.findMany({ where: { targetId: run.id } }))).toMatchObject([
    { action: 'run.started', actorId: schedule.id, tenantId: weft.tenantId },
  ]);

  await workflow.publish();
  await tick('02:00');
  expect(await (await schedule.runs())[0].output()).toEqual({ edited: true });
});

test('one run stands for all the ticks that were missed', async ({ weft, tick }) => {
  const schedule = await createSchedule(weft, await weft.publish(echoFlow()), { overlap: 'ALLOW' });

  await tick('05:30');
  await tick('05:31');

  expect(await schedule.runs()).toHaveLength(1);
  expect(await schedule.read()).toMatchObject({ lastTick: { at: at('01:00') }, nextRunAt: at('06:00') });
});

test('a tick is skipped while the last run is unfinished, unless overlaps are allowed', async ({ weft, tick }) => {
  const workflow = await weft.publish(approvalFlow());
  const skipping = await createSchedule(weft, workflow);
  const allowing = await createSchedule(weft, workflow, { overlap: 'ALLOW' });

  for (const time of ['01:00', '02:00', '03:00']) await tick(time);

  const [run] = await skipping.runs();
  expect([(await skipping.runs()).length, (await allowing.runs()).length]).toEqual([1, 3]);
  expect(await skipping.read()).toMatchObject({
    lastTick: { at: at('03:00'), outcome: 'SKIPPED', code: 'PREVIOUS_RUN_UNFINISHED' },
    lastRun: { id: run.id },
  });

  await run.cancel();
  await tick('04:00');
  expect(await skipping.runs()).toHaveLength(2);
});

test('the ticks of a pause are not made up, and a change does not end it', async ({ weft, tick }) => {
  const schedule = await createSchedule(weft, await weft.publish(echoFlow()));

  expect(await schedule.pause()).toMatchObject({ paused: true, nextRunAt: null });
  expect(await schedule.update({ cron: '15 * * * *' })).toMatchObject({ paused: true });
  await tick('03:30');
  expect(await schedule.read('nextTicks')).toEqual({ nextTicks: [] });
  expect(await schedule.resume()).toMatchObject({ paused: false, nextRunAt: at('04:15') });
  await tick('03:31');

  expect(await schedule.runs()).toEqual([]);
});

test('a resume by a process whose clock is behind does not bring a tick back', async ({ weft, tick }) => {
  const schedule = await createSchedule(weft, await weft.publish(echoFlow()));
  await tick('01:00');
  await schedule.pause();

  clock.set(at('00:59'));

  expect(await schedule.resume()).toMatchObject({ nextRunAt: at('02:00') });
});

test('an update keeps a tick that is due, unless it changes the timing', async ({ weft }) => {
  const schedule = await createSchedule(weft, await weft.publish(echoFlow()), { input: { value: 1 } });
  clock.set(at('01:01'));

  expect(await schedule.update({ name: 'New', cron: '0 * * * *' })).toMatchObject({
    name: 'New',
    input: { value: 1 },
    nextRunAt: at('01:00'),
  });
  await schedule.update({ timeZone: 'Asia/Kolkata', input: { value: 2 } });

  expect(await schedule.read('input nextTicks(count: 2)')).toEqual({
    input: { value: 2 },
    nextTicks: [at('01:30'), at('02:30')],
  });
  await expect(schedule.read('nextTicks(count: 11)')).rejects.toMatchObject({ code: 'INPUT_INVALID' });
});

test('a deleted schedule ticks no more, and its runs stay', async ({ weft, tick }) => {
  const workflow = await weft.publish(echoFlow());
  const schedule = await createSchedule(weft, workflow, { overlap: 'ALLOW' });
  await tick('01:00');

  expect(await schedule.delete()).toEqual({ deletedId: schedule.id });
  await tick('02:00');

  expect(await schedule.read()).toBeNull();
  expect((await workflow.read('runs { nodes { trigger } }')).runs.nodes).toEqual([{ trigger: 'SCHEDULE' }]);
});

test('a schedule goes with its workflow', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  const schedule = await createSchedule(weft, workflow);

  await weft.mutate('workflowDelete', { workflowId: workflow.id });

  expect(await schedule.read()).toBeNull();
});

test.for([
  [{ cron: '0 0 30 2 *' }, 'cron'],
  [{ cron: 'daily' }, 'cron'],
  [{ timeZone: 'Mars/Olympus' }, 'timeZone'],
  [{ timeZone: '' }, 'timeZone'],
  [{ name: ' ' }, 'name'],
  [{ input: { valeu: 1 } }, 'input.valeu'],
  [{ input: { value: 2 ** 60 } }, 'input.value'],
  [{ input: [] }, 'input'],
])('%j is refused, in a new schedule and in a change', async ([options, path], { weft }) => {
  const workflow = await weft.publish(echoFlow());
  const schedule = await createSchedule(weft, workflow);
  const before = await schedule.read();

  await expect(createSchedule(weft, workflow, options)).rejects.toMatchObject({ code: 'INPUT_INVALID', path });
  await expect(schedule.update(options)).rejects.toMatchObject({ code: 'INPUT_INVALID', path });
  expect(await schedule.read()).toEqual(before);
});

test('a workflow with no live version cannot be scheduled', async ({ weft }) => {
  await expect(createSchedule(weft, await weft.create(echoFlow()))).rejects.toMatchObject({ code: 'NOT_PUBLISHED' });
});

test('a tick whose input no longer fits says so, and the schedule goes on once mended', async ({ weft, tick }) => {
  const workflow = await weft.publish(echoFlow());
  const schedule = await createSchedule(weft, workflow);
  await workflow.publish(echoFlow({ stateSchema: { value: { type: 'number', required: true } } }));

  await tick('01:00');
  expect(await schedule.read()).toMatchObject({
    lastTick: { outcome: 'REFUSED', code: 'INPUT_INVALID', message: expect.stringContaining('value') },
    lastRun: null,
  });

  expect((await schedule.read('lastTick { code message }', await weft.as('viewer'))).lastTick).toEqual({
    code: 'INPUT_INVALID',
    message: null,
  });

  await schedule.update({ input: { value: 3 } });
  await tick('02:00');
  expect((await schedule.read()).lastTick).toEqual({ at: at('02:00'), outcome: 'STARTED', code: null, message: null });
});

test("a suspended tenant's tick is refused", async ({ weft, tick }) => {
  const schedule = await createSchedule(weft, await weft.publish(echoFlow()));
  await weft.operator.mutate('tenantSuspend', { tenantId: weft.tenantId });

  await tick('01:00');

  expect(await schedule.read()).toMatchObject({ lastTick: { code: 'TENANT_SUSPENDED' }, nextRunAt: at('02:00') });
});

test('a tick that fails by a fault of Weft stays due, and holds up no other', async ({ server, weft, tick }) => {
  const workflow = await weft.publish(echoFlow());
  const [broken, sound] = [await createSchedule(weft, workflow), await createSchedule(weft, workflow)];
  const store = (text) =>
    server.inspect((tx) => tx.schedule.update({ where: { id: broken.id }, data: { input: Buffer.from(text) } }));
  await store('{');

  await tick('01:00');
  expect([(await broken.runs()).length, (await sound.runs()).length]).toEqual([0, 1]);

  await store('{}');
  await tick('01:01');
  expect((await broken.read()).lastTick).toMatchObject({ at: at('01:00'), outcome: 'STARTED' });
});

test('a tick that failed is tried again while other ticks never let up', async ({ server, weft }) => {
  const workflow = await weft.publish(echoFlow());
  const failing = await createSchedule(weft, workflow);
  await createSchedule(weft, workflow, { cron: '* * * * * *' });
  const store = (text) =>
    server.inspect((tx) => tx.schedule.update({ where: { id: failing.id }, data: { input: Buffer.from(text) } }));
  await store('{');
  // A second passes at each look, so something is always due.
  let now = Date.parse(at('01:00'));
  const hurried = { now: () => new Date((now += 1000)) };
  const stopping = new AbortController();
  const failures = () => server.logs.filter((line) => line.includes('A tick failed') && line.includes(failing.id));

  const turn = scheduleChore({ ...server.services, clock: hurried }).run(stopping.signal);
  try {
    await expect.poll(failures, { timeout: 20_000 }).not.toEqual([]);
    await store('{}');
    await expect.poll(async () => (await failing.read()).lastTick?.outcome, { timeout: 20_000 }).toBe('STARTED');
  } finally {
    stopping.abort();
    await turn;
  }
});

test('a tenant has a limited number of schedules, and they do not hold up the tick of another', async ({
  server,
  weft,
  stranger,
  tick,
}) => {
  const workflow = await weft.publish(echoFlow());
  const made = await Promise.allSettled(Array.from({ length: 32 }, () => createSchedule(weft, workflow)));
  expect(made.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['LIMIT_EXCEEDED', 'LIMIT_EXCEEDED']);
  await createSchedule(stranger, await stranger.publish(echoFlow()), { cron: '1 1 * * *' });

  await tick('01:01');

  const where = { tenantId: { in: [weft.tenantId, stranger.tenantId] } };
  const runs = await server.inspect((tx) => tx.run.findMany({ where, orderBy: { id: 'asc' } }));
  expect(runs).toHaveLength(31);
  expect(runs.findIndex(({ tenantId }) => tenantId === stranger.tenantId)).toBeLessThan(2);
});

test('lists can be narrowed to paused schedules, and only their managers see an input', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  const paused = await createSchedule(weft, workflow, { input: { value: 'private' } });
  const running = await createSchedule(weft, workflow);
  await paused.pause();
  const list = async (args) => (await workflow.read(`schedules${args} { nodes { id } }`)).schedules.nodes;

  expect(await list('')).toEqual([{ id: running.id }, { id: paused.id }]);
  expect(await list('(paused: true)')).toEqual([{ id: paused.id }]);
  expect(await list('(paused: false)')).toEqual([{ id: running.id }]);
  expect(await paused.read('name input createdBy { kind }', await weft.as('viewer'))).toEqual({
    name: 'echo',
    input: null,
    createdBy: { kind: 'API_KEY' },
  });
  const runner = await weft.as('runner');
  await expect(runner.workflow(workflow).read('schedules { nodes { id } }')).rejects.toMatchObject({
    code: 'FORBIDDEN',
  });
});

test("a file in the input must be its maker's to use, and is kept for the schedule", async ({
  server,
  weft,
  stranger,
}) => {
  const workflow = await weft.publish(echoFlow({ stateSchema: { value: { type: 'file' } } }));
  const [file, foreign] = [await weft.upload('list.txt', 'a'), await stranger.upload('theirs.txt', 'b')];
  await expect(createSchedule(weft, workflow, { input: { value: foreign.id } })).rejects.toMatchObject({
    code: 'NOT_FOUND',
  });
  const schedule = await createSchedule(weft, workflow, { cron: '@yearly', input: { value: file.id } });

  clock.set('2031-01-01T00:00:00Z');
  await server.runChore('retention');
  await server.runChore('schedules');

  expect((await stranger.send(`/files/${foreign.id}`)).status).toBe(404);
  expect(await (await schedule.runs())[0].output()).toEqual({ value: file });
});

test('lists of runs can be filtered, and a child has the trigger of its parent', async ({ weft, tick }) => {
  const child = await weft.publish(echoFlow());
  const nodes = [
    { id: 'call', type: 'subgraph', workflow: 'echo' },
    { id: 'done', type: 'end' },
  ];
  const schedule = await createSchedule(weft, await weft.publish(chain(nodes)));
  const first = await child.start().untilFinished();
  const firstVersion = (await first.read()).version.version;
  await tick('01:00');
  const [scheduled] = await schedule.runs();
  await scheduled.untilFinished();
  const below = (await scheduled.steps('childRun { id }')).find((step) => step.childRun).childRun;
  clock.set(at('01:30'));
  await child.publish({ ...approvalFlow(), id: 'echo' });
  const waiting = await child.start().untilWaiting();
  const draft = await child.start({}, { draft: true }).untilWaiting();

  const text = 'query ($id: ID!, $filter: RunFilter) { workspace(id: $id) { runs(filter: $filter) { nodes { id } } } }';
  const found = async (filter) => (await weft.query(text, { id: weft.workspaceId, filter })).workspace.runs.nodes;
  for (const [filter, runs] of [
    [{ status: ['WAITING', 'FAILED'] }, [draft, waiting]],
    [{ trigger: ['SCHEDULE'] }, [below, scheduled]],
    [{ trigger: ['API'], version: firstVersion }, [first]],
    [{ version: 'no\0such' }, []],
    [{ draft: true }, [draft]],
    [{ child: true }, [below]],
    [{ startedBy: schedule.id, child: false }, [scheduled]],
    [{ createdFrom: at('01:00'), createdBefore: at('01:30') }, [below, scheduled]],
  ]) {
    expect([filter, await found(filter)]).toEqual([filter, runs.map(({ id }) => ({ id }))]);
  }
  await expect(found({ createdFrom: 'yesterday' })).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
});
