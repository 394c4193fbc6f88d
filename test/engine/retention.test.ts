import { randomUUID } from 'node:crypto';
import { describe, expect, vi } from 'vitest';
import { writeBlobs } from '../../src/db/blob-rows.js';
import { RUN_TABLES } from '../../src/engine/retention/tables.js';
import { readIfFull } from '../../src/engine/trace/detail.js';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { createBase } from '../support/knowledge.js';
import { test } from '../support/weft.js';

const DAY = 24 * 60 * 60_000;
const SUMMARY = 'status createdAt finishedAt usage { inputTokens outputTokens } error { code nodeId }';
const STEP_SUMMARY = `nodeId status exit attempts startedAt durationMs usage { inputTokens } error { code nodeId }`;
const STEP_DETAILS = 'input output stateBefore stateChanges { field } branches { taken }';

const stateSchema = { value: { type: 'any' } };
const done = { id: 'done', type: 'end', output: { value: '$.value' } };
const review = { id: 'review', type: 'human' };
const callEcho = { id: 'call', type: 'subgraph', workflow: 'echo', inputMapping: { value: '$.value' } };
const large = (marker: string) => marker.repeat(1000);
const detailOf = async (run) => (await run.read('detail'))?.detail ?? 'gone';
const childOf = async (weft, run) =>
  weft.run((await run.steps('childRun { id }')).find((step) => step.childRun).childRun);
const count = (server, { tenantId }, model: string) => server.inspect((tx) => tx[model].count({ where: { tenantId } }));
const change = (weft, settings) =>
  weft.mutate('tenantSettingsUpdate', settings, 'tenant { fullTraceDays summaryTraceDays }');

async function pass(server, days: number) {
  server.advanceClock(days * DAY);
  await server.runChore('retention');
  expect(server.logs.filter((line) => line.includes('Retention failed'))).toEqual([]);
}

/** The tables in which any column has the marker, as text or as bytes. */
function tablesWith(server, marker: string) {
  return server.inspect(async (tx) => {
    const tables = await tx.$queryRaw`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'
      AND tablename <> '_prisma_migrations' UNION SELECT 'pgboss.job_common' ORDER BY 1`;
    const found = [];
    for (const { name } of tables) {
      const sql = `SELECT 1 FROM ${name} t WHERE strpos(t::text, $1) > 0 OR strpos(t::text, $2) > 0 LIMIT 1`;
      const rows = await tx.$queryRawUnsafe(sql, marker, Buffer.from(marker).toString('hex'));
      if (rows.length > 0) found.push(name);
    }
    return found;
  });
}

test('every table that names a run, and every column of bytes in one, is accounted for', async ({ server }) => {
  const columns = await server.inspect(
    (tx) => tx.$queryRaw`
      SELECT relname::text AS table, attname::text AS name, atttypid = 'bytea'::regtype AS bytes
      FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
      WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') ORDER BY 1, 2`,
  );
  const naming = new Set(columns.filter(({ name }) => /(run|thread)_id$/.test(name)).map(({ table }) => table));
  const staying = columns.filter(
    ({ table, bytes }) => bytes && (table === 'runs' || RUN_TABLES[table] === 'summarised'),
  );

  // A fork's own row names the run that it came from, by an id that may outlive that run.
  expect(naming).toEqual(new Set([...Object.keys(RUN_TABLES), 'runs']));
  expect(staying.map(({ table, name }) => `${table}.${name}`).join(' ')).toBe(
    'decisions.content runs.chat runs.input runs.mocks runs.outcome steps.entry steps.input steps.outcome waits.answer',
  );
});

test('a run is whole on day 6, a summary on days 8 and 89, and gone on day 91', async ({ server, weft, model }) => {
  model.script('fine');
  const workflow = await weft.publish(
    chain(
      [
        { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Rate {{ value }}' },
        { ...review, outputMapping: { comment: '$.comment' } },
        { id: 'pick', type: 'condition', branches: [{ when: '$.value == 1', next: 'done' }], defaultNext: 'read' },
        { id: 'read', type: 'tool', toolName: 'fileText', inputMapping: { file: '$.value' } },
        done,
      ],
      { stateSchema },
    ),
  );
  const start = (value) => workflow.start({ value }, { idempotencyKey: 'once' });
  const run = await start(2).untilWaiting();
  const [approval] = await run.approvals();
  await run.approve();
  const error = await run.error();
  const whole = [await run.read(), await run.steps(), await run.events()];
  const summary = [await run.read(SUMMARY), await run.steps(STEP_SUMMARY)];
  const totals = [await count(server, weft, 'auditEntry'), await count(server, weft, 'dailyUsage')];
  expect(error.nodeId).toBe('read');
  expect(summary[1]).toContainEqual(expect.objectContaining({ nodeId: 'pick', exit: 'defaultNext' }));

  await pass(server, 6);
  expect(await detailOf(run)).toBe('FULL');
  expect([await run.read(), await run.steps(), await run.events()]).toEqual(whole);

  for (const days of [2, 81]) {
    await pass(server, days);
    expect([await run.read(SUMMARY), await run.steps(STEP_SUMMARY)]).toEqual(summary);
    expect(await run.read('detail input output error { message hint } pendingApprovals { id }')).toEqual({
      detail: 'SUMMARY',
      input: null,
      output: null,
      error: { message: expect.stringContaining('deleted'), hint: null },
      pendingApprovals: [],
    });
    expect(new Set((await run.steps(STEP_DETAILS)).flatMap(Object.values))).toEqual(new Set([null]));
    expect(await run.events()).toEqual([]);
    await expect(weft.mutate('approvalDecide', { approvalId: approval.id, approved: true })).rejects.toThrow(
      'no longer open',
    );
    expect((await start(2)).id).toBe(run.id);
    await expect(start(3)).rejects.toThrow('another request');
  }

  await pass(server, 2);
  expect(await detailOf(run)).toBe('gone');
  expect(await tablesWith(server, run.id)).toEqual(['audit_entries']);
  expect([await count(server, weft, 'auditEntry'), await count(server, weft, 'dailyUsage')]).toEqual(totals);
  expect(await count(server, weft, 'program')).toBe(1);
  expect((await start(2)).id).not.toBe(run.id);
});

test("the stored bytes go from every table, and a draft's program goes with its run", async ({
  server,
  weft,
  model,
}) => {
  const marker = randomUUID();
  model.script(`${marker} `);
  await weft.publish(echoFlow());
  const workflow = await weft.create(
    chain(
      [
        { id: 'ask', type: 'llm', model: 'default', promptTemplate: '{{ value }}' },
        { id: 'read', type: 'tool', toolName: 'fileText', inputMapping: { file: '$.file' } },
        { id: 'write', type: 'tool', toolName: 'fileWrite', inputMapping: { name: '$.name', text: '$.value' } },
        callEcho,
        review,
        done,
      ],
      { stateSchema: { ...stateSchema, file: { type: 'file' }, name: { type: 'string' } } },
    ),
  );
  const input = { value: large(marker), name: `${marker}.txt`, file: await weft.upload('a.txt', marker) };
  const run = await workflow.start(input, { draft: true, mocks: { read: { result: marker } } }).untilWaiting();
  await run.approve({ comment: marker });
  await run.output();
  expect(await tablesWith(server, marker)).toEqual(
    expect.arrayContaining(['blobs', 'events', 'file_contents', 'files', 'runs', 'steps', 'waits']),
  );
  await vi.waitUntil(async () => !(await tablesWith(server, run.id)).includes('pgboss.job_common'), 60_000);

  await pass(server, 8);
  expect(await tablesWith(server, marker)).toEqual([]);
  expect(await tablesWith(server, run.id)).toEqual([
    'approvals',
    'audit_entries',
    'decisions',
    'runs',
    'steps',
    'waits',
  ]);
  expect(await count(server, weft, 'program')).toBe(2);

  await pass(server, 83);
  expect(await count(server, weft, 'run')).toBe(0);
  expect(await count(server, weft, 'program')).toBe(1);
});

test("the alarm of a run that ended before it was due goes with the run's details", async ({ server, weft }) => {
  const workflow = await weft.publish(
    chain([{ id: 'pause', type: 'wait', durationMs: 300 * DAY }, done], { stateSchema }),
  );
  const [cancelled, waiting] = [await workflow.start(), await workflow.start()];
  for (const run of [cancelled, waiting]) await run.untilEvent('RUN_WAITING');
  await cancelled.cancel();
  const withAlarms = () =>
    server.services.db.withTenant(
      weft.tenantId,
      (tx) => tx.$queryRaw`SELECT singleton_key AS id FROM pgboss.job_common WHERE start_after > now()`,
    );
  expect(await withAlarms()).toHaveLength(2);

  await pass(server, 8);

  expect(await withAlarms()).toEqual([{ id: waiting.id }]);
});

describe('settings', () => {
  test("a tenant's own periods hold beside another's defaults", async ({ server, weft, stranger }) => {
    await change(weft, { fullTraceDays: 1, summaryTraceDays: 3 });
    const ours = await (await weft.publish(echoFlow())).start().untilFinished();
    const theirs = await (await stranger.publish(echoFlow())).start().untilFinished();

    await pass(server, 2);
    expect([await detailOf(ours), await detailOf(theirs)]).toEqual(['SUMMARY', 'FULL']);
    await pass(server, 2);
    expect([await detailOf(ours), await detailOf(theirs)]).toEqual(['gone', 'FULL']);
  });

  test.for([
    [{ fullTraceDays: 0 }, '`fullTraceDays` must be from 1 to 3650'],
    [{ summaryTraceDays: 3651 }, '`summaryTraceDays` must be from 1 to 3650'],
    [{ fullTraceDays: 91 }, 'cannot be less than'],
    [{ summaryTraceDays: 6 }, 'cannot be less than'],
  ])('%j is refused, and changes nothing', async ([settings, message], { weft }) => {
    await expect(change(weft, settings)).rejects.toThrow(message);
    expect((await change(weft, { fullTraceDays: null })).tenant).toEqual({ fullTraceDays: 7, summaryTraceDays: 90 });
  });
});

describe('a family', () => {
  test('that waits for 100 days loses nothing, and completes whole', async ({ server, weft }) => {
    await weft.publish(echoFlow());
    const fields = { ...stateSchema, file: { type: 'file' } };
    const read = { id: 'read', type: 'tool', toolName: 'fileText', inputMapping: { file: '$.file' } };
    const end = { ...done, output: { value: '$.value', text: '$.text' } };
    const nodes = [callEcho, review, { ...read, outputMapping: { text: '$.result' } }, end];
    const input = { value: large('a long wait'), file: await weft.upload('a.txt', 'kept') };
    const run = await (await weft.publish(chain(nodes, { stateSchema: fields }))).start(input).untilWaiting();
    const child = await childOf(weft, run);
    const look = async () => [await run.steps(), await child.read(), await child.steps(), await child.events()];
    const before = await look();

    await pass(server, 100);
    expect(await look()).toEqual(before);
    await run.approve();
    expect(await run.output()).toEqual({ value: input.value, text: 'kept' });

    await pass(server, 6);
    expect([await detailOf(run), await detailOf(child)]).toEqual(['FULL', 'FULL']);
    await pass(server, 2);
    expect([await detailOf(run), await detailOf(child)]).toEqual(['SUMMARY', 'SUMMARY']);
    expect([await count(server, weft, 'blob'), await count(server, weft, 'fileContent')]).toEqual([0, 0]);
  });

  test('ages from its last finish when a child outlives the run at the top', async ({ server, weft }) => {
    await weft.publish(echoFlow());
    const run = await (await weft.publish(chain([callEcho, done], { stateSchema }))).start().untilFinished();
    const { id } = await childOf(weft, run);
    const finishChild = (finishedAt) => server.inspect((tx) => tx.run.update({ where: { id }, data: { finishedAt } }));

    await finishChild(null);
    await pass(server, 100);
    await finishChild(server.services.clock.now());
    await pass(server, 6);
    expect(await detailOf(run)).toBe('FULL');
    await pass(server, 2);
    expect(await detailOf(run)).toBe('SUMMARY');
  });

  test('shows nothing of a read during which its erasing began', async ({ server, weft }) => {
    await weft.publish(echoFlow());
    const run = await (await weft.publish(chain([callEcho, done], { stateSchema }))).start().untilFinished();
    const ids = [(await childOf(weft, run)).id, (await (await weft.publish(approvalFlow())).start()).id];

    const shown = await server.services.db.withTenant(weft.tenantId, (tx) =>
      readIfFull(tx, ids, String, async (full) => {
        await tx.run.update({ where: { id: run.id }, data: { retention: 'ERASING' } });
        return full.map(() => 'details');
      }),
    );

    expect(shown).toEqual([undefined, 'details']);
  });
});

describe('what is shared', () => {
  test('a blob stays while a live run uses it, also as a part of another', async ({ server, weft }) => {
    const [shared, own] = [randomUUID(), randomUUID()];
    await (await weft.publish(echoFlow())).start({ value: [large(shared), large(own)] }).untilFinished();
    const value = [large(shared), ...Array.from({ length: 1000 }, () => 'some padding')];
    const live = await (await weft.publish(chain([review, done], { stateSchema }))).start({ value }).untilWaiting();

    await pass(server, 8);

    expect(await tablesWith(server, own)).toEqual([]);
    await live.approve();
    expect(await live.output()).toEqual({ value });
  });

  test('a blob stays if a writer is reusing it at that moment', async ({ server, weft }) => {
    await (await weft.publish(echoFlow())).start({ value: large('being reused') }).untilFinished();
    const live = await (await weft.publish(approvalFlow())).start().untilWaiting();
    const { db } = server.services;
    let passing = Promise.resolve();

    await db.withTenant(weft.tenantId, async (tx) => {
      const reused = (await tx.blob.findMany()).map((blob) => ({ ...blob, runId: live.id }));
      await tx.query(writeBlobs(weft.tenantId, reused));
      passing = pass(server, 8);
      // The embedded database has one transaction at a time, so nothing can meet there.
      const blocked = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`;
      if (!db.embedded) await vi.waitUntil(async () => (await db.queuePool.query(blocked)).rowCount, 60_000);
    });
    await passing;

    expect(await tablesWith(server, 'being reused')).toEqual(['blobs']);
  });

  test('an upload goes after a day, unless a run, a document or a newer file has it', async ({ server, weft }) => {
    const names = ['unused', 'run', 'document', 'twin'];
    const [unused, ofRun, ofDocument, twin] = await Promise.all(names.map((name) => weft.upload('a.txt', name)));
    const kept = (...files) => Promise.all(files.map(async ({ id }) => (await weft.send(`/files/${id}`)).ok));
    await (await weft.publish(echoFlow({ stateSchema: { value: { type: 'file' } } }))).start({ value: ofRun }).output();
    const base = await createBase(weft);
    await base.index({ notes: 'Some notes' });
    await server.inspect((tx) =>
      tx.document.updateMany({ where: { baseId: base.id }, data: { fileId: ofDocument.id } }),
    );

    await pass(server, 0.9);
    expect(await kept(unused, twin)).toEqual([true, true]);
    const newer = await weft.upload('b.txt', 'twin');
    await pass(server, 0.2);
    expect(await kept(unused, ofRun, ofDocument, twin, newer)).toEqual([false, true, true, false, true]);
    expect(await count(server, weft, 'fileContent')).toBe(3);

    await base.remove('notes');
    await pass(server, 7);
    expect([await count(server, weft, 'file'), await count(server, weft, 'fileContent')]).toEqual([0, 0]);
  });
});

test('a long run and many short ones go in small batches, through interruptions and two workers at once', async ({
  server,
  weft,
}) => {
  const run = await (await weft.publish(echoFlow())).start({ value: 'in every step' }).untilFinished();
  const { db } = server.services;
  await db.withTenant(weft.tenantId, async (tx) => {
    const [row, step] = [await tx.run.findFirst(), await tx.step.findFirst({ where: { nodeId: 'done' } })];
    await tx.$executeRaw`
      INSERT INTO steps SELECT (jsonb_populate_record(steps, jsonb_build_object('number', number + more))).*
      FROM steps, generate_series(1, 2500) more WHERE number = ${step.number}`;
    await tx.$executeRaw`
      INSERT INTO events (tenant_id, run_id, sequence, type, at, text)
      SELECT ${row.tenantId}, ${row.id}, n, 'TOKEN', now(), '"in every step"' FROM generate_series(100, 2600) n`;
    const copies = Array.from({ length: 250 }, (_, n) => ({
      ...row,
      id: `${row.id}${n}`,
      rootId: n % 2 ? row.id : null,
    }));
    await tx.run.createMany({ data: copies });
  });
  const erased = () => server.inspect((tx) => tx.step.count({ where: { runId: run.id, entry: null } }));
  server.advanceClock(8 * DAY);

  const stop = new AbortController();
  const withTenant = db.withTenant;
  const spy = vi.spyOn(db, 'withTenant').mockImplementation(async (tenantId, work) => {
    const result = await withTenant(tenantId, work);
    if (tenantId === weft.tenantId && (await erased()) > 100) stop.abort();
    return result;
  });
  await server.runChore('retention', stop.signal);
  spy.mockRestore();
  expect(await erased()).toBeGreaterThan(100);
  expect(await erased()).toBeLessThan(1100);
  expect(await run.read('detail output')).toEqual({ detail: 'SUMMARY', output: null });

  await change(weft, { fullTraceDays: 30 });
  await Promise.all([pass(server, 0), pass(server, 0)]);
  expect(await tablesWith(server, 'in every step')).toEqual([]);
  expect(await count(server, weft, 'step')).toBe(2502);

  await Promise.all([pass(server, 83), pass(server, 0)]);
  expect(await count(server, weft, 'run')).toBe(0);
});
