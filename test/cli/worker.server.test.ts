import { expect, onTestFinished, test } from 'vitest';
import { withConnection } from '../support/database.js';
import { createDeployment } from '../support/deployment.js';
import { echoFlow } from '../support/flows.js';
import { runWeft } from '../support/process.js';
import { createTenant } from '../support/tenant.js';

test('a server without a worker leaves its runs to `weft worker`', async () => {
  const deployment = await createDeployment();
  await deployment.start(['serve', '--no-worker']);
  const admin = await createTenant(deployment);
  onTestFinished(admin.close);
  const workflow = await admin.publish(echoFlow());

  const run = await workflow.start({ value: 'patient' }, { waitMs: 1000 });
  expect(await run.status()).toBe('QUEUED');

  const worker = await deployment.start(['worker'], { WEFT_PROBE_PORT: '0' });
  expect(await run.output()).toEqual({ value: 'patient' });
  const [, probes] = await worker.printed(/^Weft answers probes on (\S+)$/m);
  const statusOf = async (path) => (await fetch(`${probes}/${path}`)).status;
  expect(await Promise.all(['healthz', 'readyz', 'metrics', 'graphql'].map(statusOf))).toEqual([200, 200, 200, 404]);
  expect(await worker.kill('SIGTERM')).toMatchObject({ code: 0 });
});

test('`weft migrate` fills an empty database, and needs no keys', async () => {
  const { DATABASE_URL } = (await createDeployment()).env;
  const sql = (text) => withConnection(DATABASE_URL, (connection) => connection.query(text));
  await sql('DROP SCHEMA IF EXISTS public, pgboss CASCADE; CREATE SCHEMA public');

  expect(await runWeft(['migrate'], { env: { DATABASE_URL } })).toMatchObject({ code: 0 });

  expect((await sql('SELECT FROM runs, pgboss.job')).rows).toEqual([]);
});
