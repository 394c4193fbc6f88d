// Records today's formats in test/compat/releases/NAME. docs/compatibility.md says when, and what each file is.
import assert from 'node:assert';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { buildSchema } from 'graphql';
import { parse } from 'yaml';
import { exportOf } from '../../support/bundles.js';
import { startPostgresServer } from '../../support/postgres-server.js';
import { runWeft } from '../../support/process.js';
import { startServer } from '../../support/server.js';
import { createTenant } from '../../support/tenant.js';
import { startServices } from '../services.js';
import { embeddedVersion, surface } from '../surface.js';
import { dumpDatabase } from './dump.js';
import { readEverything } from './reads.js';
import { leaveRuns, makeHistory } from './runs.js';
import { furnishTenant } from './tenant.js';

const CENTURY_MS = 100 * 365 * 24 * 60 * 60 * 1000;

const name = process.argv[2];
assert(name, 'Name the release: npm run compat:record NAME');
const folder = join(import.meta.dirname, '../releases', name);
assert(!existsSync(folder), `${folder} exists, and a release is never recorded twice.`);

const secretKey = 'the secret key of a recorded release';
const schemaText = readFileSync('schema.graphql', 'utf8');
const everyNode = parse(readFileSync(join(import.meta.dirname, 'every-node.yaml'), 'utf8'));
const postgres = await startPostgresServer();
const services = await startServices();
const server = await startServer({ database: { url: postgres.url }, secretKey, limits: { sessionMs: CENTURY_MS } });
const weft = await createTenant(server);
try {
  const { nodeTypes } = await weft.query('{ nodeTypes { type } }');
  const unused = nodeTypes.filter(({ type }) => !everyNode.nodes.some((node) => node.type === type));
  assert.deepEqual(unused, [], 'every-node.yaml has to use each node type');

  const { member, base } = await furnishTenant(weft);
  const { orders, file, chat } = await makeHistory(weft);
  const runs = await leaveRuns({ weft, server, services, everyNode });
  const reads = await readEverything(weft, buildSchema(schemaText), base);
  const events = [];
  for (const { id } of runs) {
    const run = weft.run({ id });
    const { lastEvent } = await run.read('lastEvent');
    events.push(await run.follow().take(lastEvent));
  }

  const manifest = {
    secretKey,
    adminKey: weft.key,
    member: { session: member.key, signIn: { tenant: weft.slug, email: member.email, password: member.password } },
    workspaceId: weft.workspaceId,
    embeddedVersion: await embeddedVersion(),
    surface: await surface(),
    file,
    chat,
    runs,
  };
  const files = {
    'manifest.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'schema.graphql': schemaText,
    'every-node.json': `${JSON.stringify(everyNode, null, 2)}\n`,
    'bundle.yaml': await exportOf(weft, orders, { version: 'live', syntax: 'YAML' }),
    'answers.json.gz': gzipSync(JSON.stringify({ reads, events })),
    'database.sql.gz': gzipSync(await dumpDatabase(postgres.url)),
  };
  mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) writeFileSync(join(folder, path), content);
  const backup = await runWeft(['backup', join(folder, 'backup.weft')], { env: { DATABASE_URL: postgres.url } });
  assert.equal(backup.code, 0, backup.stderr);
  console.log(`Recorded ${folder}`);
} finally {
  await weft.close();
  await server.close();
  await services.close();
  await postgres.stop();
}
