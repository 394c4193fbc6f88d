import { connect } from 'node:net';
import { TLSSocket } from 'node:tls';
import { afterAll, expect, vi } from 'vitest';
import { parse } from 'yaml';
import { runNode, startCall } from '../../support/calls.js';
import { createCertificate, registerConnection, startTcpServer, tryConnection } from '../../support/connections.js';
import { createOwnedDatabase, withConnection } from '../../support/database.js';
import { blocksOf } from '../../support/manual.js';
import { testWith } from '../../support/weft.js';

const database = await createOwnedDatabase('');
afterAll(() => database.drop());
const { url } = database.location;
const inspect = (text) => withConnection(url, async (client) => (await client.query(text)).rows);
await inspect(`
  CREATE TABLE orders (id text PRIMARY KEY, total numeric); INSERT INTO orders VALUES ('A-1', 45);
  CREATE TABLE notes (note text); CREATE SEQUENCE tickets;
  CREATE FUNCTION sneak() RETURNS void LANGUAGE sql AS $$ INSERT INTO notes VALUES ('sneaked') $$`);

const countSleeping = async () =>
  (await inspect(`SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`)).length;
const untilSleeping = (count) => vi.waitUntil(async () => (await countSleeping()) === count, { timeout: 60_000 });
const urlAt = (port, changes = {}) => Object.assign(new URL(url), { hostname: '127.0.0.1', port, ...changes }).href;
const connectToDatabase = () => connect(Number(new URL(url).port), new URL(url).hostname).on('error', () => {});

const test = testWith({ limits: { responseBytes: 100_000, sqlSessions: 2 } }).extend({
  /** Runs a statement on the connection `shop`, which only reads, or on `writer`. */
  sql: async ({ weft }, use) => {
    await registerConnection(weft, 'shop', { postgres: { url, maxRows: 5 } });
    await registerConnection(weft, 'writer', { postgres: { url, maxRows: 5, allowWrites: true } });
    await use((query, values = {}, keys = {}) => {
      const inputMapping = Object.fromEntries(Object.entries(values).map(([name, $literal]) => [name, { $literal }]));
      return runNode(weft, { type: 'sql', connection: 'shop', query, inputMapping, ...keys });
    });
  },
});
const writing = { connection: 'writer' };

test('the example in the manual runs as it says', async ({ weft }) => {
  const yaml = blocksOf('docs/language.md', 'yaml').find((text) => text.includes('type: sql'));
  await registerConnection(weft, 'shop', { postgres: { url } });
  const workflow = await weft.publish({ id: 'example', name: 'Example', ...parse(yaml) });

  expect(await workflow.start().output()).toEqual(parse(/^# output: (.*)/m.exec(yaml)[1]));
});

test('parameters are bound, and so stay data', async ({ sql }) => {
  const text = `'; DROP TABLE orders; -- \\ "你好" :list\n`;
  const list = ['a"b', 'c\\,d', null, 'NULL'];

  const { answer } = await sql(
    'SELECT :text AS text, :list::text[] AS list, :json::jsonb AS json, :none::int AS "__proto__", :id::bigint AS id',
    { text, list, json: [{ a: 1 }], none: null, id: '1234567890123456789' },
  );

  expect(answer).toEqual({
    rows: [{ text, list, json: [{ a: 1 }], ['__proto__']: null, id: '1234567890123456789' }],
    rowCount: 1,
  });
});

test('values come back exact, as JSON', async ({ sql }) => {
  const cases: [string, unknown][] = [
    ['42::bigint', 42],
    ['9007199254740993', '9007199254740993'],
    ['12.50', 12.5],
    ['0.12345678901234567890', '0.12345678901234567890'],
    ["'NaN'::numeric", 'NaN'],
    ["'Infinity'::float8", 'Infinity'],
    ['0.1::float8 + 0.2', 0.1 + 0.2],
    ['true', true],
    ["date '2024-02-29'", '2024-02-29'],
    ["timestamp '2024-02-29 23:59:01.123456'", '2024-02-29T23:59:01.123456'],
    ["interval '1 day 2 hours'", 'P1DT2H'],
    [String.raw`'\x00ff'::bytea`, 'AP8='],
    [`'{"id": 1234567890123456789}'::jsonb`, { id: '1234567890123456789' }],
    [
      'ARRAY[[1, NULL], [9007199254740993, 2]]',
      [
        [1, null],
        ['9007199254740993', 2],
      ],
    ],
  ];
  const columns = cases.map(([expression], index) => `${expression} AS "${index}"`);

  const { answer } = await sql(`SELECT ${columns.join(', ')}`);
  const zoned = await sql(
    `SELECT set_config('timezone', 'Asia/Shanghai', true), timestamptz '2024-01-01 00:00Z' AS at`,
  );

  expect(Object.values(answer.rows[0])).toEqual(cases.map(([, value]) => value));
  expect(zoned.answer.rows[0].at).toBe('2024-01-01T08:00:00+08:00');
});

test('no statement writes through a read-only connection', async ({ sql }) => {
  for (const query of [
    "INSERT INTO notes VALUES ('sneaked')",
    "WITH added AS (INSERT INTO notes VALUES ('sneaked') RETURNING 1) SELECT * FROM added",
    'SELECT sneak()',
    "SELECT nextval('tickets')",
    "SELECT set_config('transaction_read_only', 'off', true), sneak()",
    'SET TRANSACTION READ WRITE',
    'DO $$ BEGIN COMMIT; SET TRANSACTION READ WRITE; PERFORM sneak(); END $$',
  ]) {
    expect({ query, ...(await sql(query)).error }).toMatchObject({ query, code: 'SQL_ERROR' });
  }
  expect(await inspect("SELECT FROM notes WHERE note = 'sneaked'")).toEqual([]);
});

test('a write is committed and counted, unless its step fails', async ({ sql }) => {
  const insert = 'INSERT INTO notes SELECT :note FROM generate_series(1, 6)';

  const kept = await sql(insert, { note: 'kept' }, writing);
  const undone = await sql(`${insert} RETURNING note`, { note: 'undone' }, writing);

  expect(kept.answer).toEqual({ rows: [], rowCount: 6 });
  expect(undone.error.code).toBe('LIMIT_EXCEEDED');
  expect(await inspect('SELECT DISTINCT note FROM notes')).toEqual([{ note: 'kept' }]);
});

test('only a read is tried again by default', async ({ sql }) => {
  const deadlock = `DO $$ BEGIN RAISE deadlock_detected; END $$`;
  const attemptsOn = async (connection) =>
    (await (await sql(deadlock, {}, { connection, retry: { backoffMs: 1 } })).run.step('call')).attempts;

  expect([await attemptsOn('shop'), await attemptsOn('writer')]).toEqual([2, 1]);
});

test('too many rows or bytes fail the step without being read to the end', async ({ sql }) => {
  expect((await sql('SELECT generate_series(1, 5)')).answer.rowCount).toBe(5);
  expect((await sql('SELECT generate_series(1, 1e15)')).error.message).toContain('limit of 5 rows');
  expect((await sql("SELECT repeat('a', 5000000)")).error.message).toContain('limit of 100000 bytes');
});

test('a faulty query fails with its cause', async ({ sql }) => {
  expect((await sql('SELECT totl FROM orders')).error).toMatchObject({
    code: 'SQL_ERROR',
    message: expect.stringContaining('"totl" does not exist (42703)'),
    hint: expect.stringContaining('orders.total'),
  });
  expect((await sql('SELECT 1 AS a, 2 AS a')).error.message).toContain('same name');
  expect((await sql('SELECT :text', { text: 'a\0b' })).error.message).toContain('0x00');
});

test('a timeout fails the step, and a cancel stops the statement on the server', async ({ weft, sql }) => {
  expect((await sql('SELECT pg_sleep(600)', {}, { timeoutMs: 200 })).error.code).toBe('TIMEOUT');
  await untilSleeping(0);
  const run = await startCall(weft, {
    type: 'sql',
    connection: 'shop',
    query: 'SELECT pg_sleep(600)',
    timeoutMs: 600_000,
  });
  await untilSleeping(1);

  await run.cancel();

  await untilSleeping(0);
});

test('a wide loop takes turns at a few sessions', async ({ weft, sql }) => {
  await sql('SELECT 1');
  const query = `SELECT pg_sleep(0.05), (SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'weft' AND xact_start IS NOT NULL) AS open`;
  const nodes = [
    { id: 'pass', type: 'start', next: 'ask' },
    { id: 'ask', type: 'sql', connection: 'shop', query, outputMapping: { open: '$.rows[0].open' }, next: 'passed' },
    { id: 'passed', type: 'end', output: { open: '$.open' } },
  ];

  const { answer } = await runNode(weft, { type: 'loop', times: 10, concurrency: 10, body: { nodes } });

  expect(answer.count).toBe(10);
  expect(Math.max(...answer.results.map(({ open }) => open))).toBeLessThanOrEqual(2);
});

test('what a statement sets on a shared connection reaches no other', async ({ weft, stranger }) => {
  await registerConnection(weft.operator, 'shared', { postgres: { url, allowWrites: true } });
  const ask = async (tenant, query) =>
    (await runNode(tenant, { type: 'sql', connection: 'shared', query })).answer.rows;

  await ask(weft, "SELECT set_config('app.tenant', 'first', false)");

  expect(await ask(stranger, "SELECT current_setting('app.tenant', true) AS left")).toEqual([{ left: null }]);
});

test("nothing of Weft's environment goes to the server", async ({ weft }) => {
  let received = '';
  const { port } = await startTcpServer((socket) => {
    const askForPassword = Buffer.from([0x52, 0, 0, 0, 8, 0, 0, 0, 3]);
    socket.on('data', (bytes) => {
      if (received === '') socket.write(askForPassword);
      else socket.end();
      received += bytes.toString();
    });
  });
  const id = await registerConnection(weft, 'bare', {
    postgres: { url: `postgres://app@127.0.0.1:${port}?sslmode=disable` },
  });
  for (const name of ['PGPASSWORD', 'PGDATABASE', 'PGAPPNAME']) vi.stubEnv(name, 'from-the-environment');

  expect((await tryConnection(weft, id)).error.code).toBe('CONNECTION_FAILED');
  expect(received).toContain('user\0app\0database\0app\0');
  expect(received).not.toContain('from-the-environment');
});

test('the password is hidden in rows and errors', async ({ sql }) => {
  const { password } = new URL(url);

  expect((await sql('SELECT :password AS echo', { password })).answer.rows).toEqual([{ echo: '[secret]' }]);
  expect((await sql('SELECT :password::int', { password })).error.message).toContain('"[secret]"');
});

test("a file's link that a service has stored loses its token", async ({ sql }) => {
  const { answer } = await sql(`SELECT '?token=weftlink' || '_claim.signature' AS link`);

  expect(answer.rows).toEqual([{ link: '?token=[secret]' }]);
});

test.for([
  ['is cut at once', (socket) => socket.destroy()],
  ['cannot be read', (socket) => socket.once('data', () => socket.write(Buffer.from([0x52, 0, 0, 0, 8, 0, 0, 0, 99])))],
])('an answer that %s fails the call and nothing else', async ([, serve], { weft }) => {
  const { port } = await startTcpServer(serve);

  for (const mode of ['disable', 'prefer']) {
    const id = await registerConnection(weft, mode, { postgres: { url: urlAt(port, { search: `sslmode=${mode}` }) } });
    expect((await tryConnection(weft, id)).error.code).toBe('CONNECTION_FAILED');
  }
});

test('TLS keeps the host name, and checks the certificate against it', async ({ weft }) => {
  const { key, cert } = await createCertificate();
  const names = [];
  const { port } = await startTcpServer((socket) =>
    socket.once('data', () => {
      socket.write('S');
      const SNICallback = (name, done) => done(null, void names.push(name));
      const tls = new TLSSocket(socket, { isServer: true, key, cert, SNICallback }).on('error', () => {});
      const upstream = connectToDatabase();
      tls
        .on('close', () => upstream.destroy())
        .pipe(upstream)
        .pipe(tls);
    }),
  );
  const codeWith = async (name, hostname, ca?) => {
    const postgres = { url: urlAt(port, { hostname, search: 'sslmode=verify-full' }), ca };
    return (await tryConnection(weft, await registerConnection(weft, name, { postgres }))).error?.code;
  };

  expect(await codeWith('right', 'localhost', cert)).toBeUndefined();
  expect(names).toEqual(['localhost']);
  expect(await codeWith('untrusted', 'localhost')).toBe('CONNECTION_FAILED');
  expect(await codeWith('misnamed', '127.0.0.1', cert)).toBe('CONNECTION_FAILED');
});
