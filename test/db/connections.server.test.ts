import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { expect, test, vi } from 'vitest';
import { notify } from '../../src/db/notify.js';
import { openDatabase } from '../../src/db/open.js';
import { createTestDatabase, withConnection } from '../support/database.js';
import { createTenant, log, useDatabase } from './fixtures.js';

const shared = useDatabase();
const patiently = { timeout: 60_000 };

function dropConnections() {
  return withConnection(shared.url, (admin) =>
    admin.query(`
      SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity
      WHERE datname = current_database() AND application_name = 'weft'`),
  );
}

test('a dropped connection fails its transaction and nothing else', async () => {
  await shared.db.queuePool.query('SELECT 1');
  const cutOff = shared.db.withTenant('lost', async (tx) => {
    await tx.tenant.create({ data: { id: 'lost', slug: 'lost', name: 'Lost' } });
    await dropConnections();
  });

  await expect(cutOff).rejects.toThrow(/connection/i);
  expect(await shared.db.withTenant('lost', (tx) => tx.tenant.count())).toBe(0);
  expect((await shared.db.queuePool.query('SELECT 1')).rowCount).toBe(1);
});

test('after a reconnect, listeners are told to read again and go on hearing other processes', async () => {
  const listening = await openDatabase({ url: shared.url }, { log });
  const heard: unknown[] = [];
  await listening.listen('news', (payload) => heard.push(payload));

  await dropConnections();
  await vi.waitFor(() => expect(heard).toEqual([undefined]), patiently);
  await shared.db.withTenant('a', async (tx) => notify(tx, 'news', 'back'));

  await vi.waitFor(() => expect(heard).toEqual([undefined, 'back']), patiently);
  await listening.close();
});

test('no transaction can hold or await a lock for ever', async () => {
  const settings = await shared.db.withTenant(
    'a',
    (tx) => tx.$queryRaw`
      SELECT current_setting('idle_in_transaction_session_timeout') AS idle, current_setting('lock_timeout') AS lock`,
  );
  expect(settings).toEqual([{ idle: '8s', lock: '15s' }]);
});

test("times are right whatever the server's time zone", async () => {
  const db = await openDatabase({ url: `${shared.url}?options=-c%20TimeZone=Asia/Kolkata` }, { log });
  const id = await createTenant(db);
  const createdAt = new Date('2020-01-01T00:00:00Z');

  await db.withTenant(id, (tx) => tx.tenant.updateMany({ data: { createdAt } }));
  await db.close();

  const { rows } = await shared.db.queuePool.query('SELECT created_at FROM tenants WHERE id = $1', [id]);
  expect(rows).toEqual([{ created_at: createdAt }]);
});

test('processes that start together on an empty database all come up', async ({ onTestFinished }) => {
  const { location, env, drop } = await createTestDatabase();
  onTestFinished(drop);
  await withConnection(env.DATABASE_URL, (admin) => admin.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public'));

  const all = await Promise.all([1, 2, 3].map(() => openDatabase(location, { log })));

  expect(await Promise.all(all.map((db) => db.withTenant('a', (tx) => tx.run.count())))).toEqual([0, 0, 0]);
  await Promise.all(all.map((db) => db.close()));
});

test('a server that hangs up is reported in one line, without the password', async ({ onTestFinished }) => {
  const server = createServer((socket) => socket.resume().end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `postgres://weft:hunter2@127.0.0.1:${(server.address() as AddressInfo).port}/weft`;

  await expect(openDatabase({ url }, { log })).rejects.toThrow(
    /^Could not connect to the database server: Connection terminated unexpectedly$/,
  );
});
