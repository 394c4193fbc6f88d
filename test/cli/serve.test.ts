import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createEmbeddedDatabase } from '../support/database.js';
import { createDeployment } from '../support/deployment.js';
import { chain } from '../support/flows.js';
import { runWeft } from '../support/process.js';
import { createScratch } from '../support/scratch.js';
import { createTenant } from '../support/tenant.js';
import { startToolServer } from '../support/tool-server.js';

const oneLine = (pattern) => ({ code: 1, stdout: '', stderr: expect.stringMatching(`^weft: ${pattern}.*\\n$`) });

test('generated keys are private, and the same after a clean stop', async () => {
  const deployment = await createDeployment(createEmbeddedDatabase);
  const generated = { WEFT_OPERATOR_KEY: undefined, WEFT_SECRET_KEY: undefined, WEFT_EGRESS_ALLOW: '127.0.0.1' };
  const fileOf = (name) => join(deployment.env.WEFT_DATA_DIR, name);
  const tools = await startToolServer({ '/whoami': ({ headers }) => headers['x-token'] === 'sesame' });
  onTestFinished(() => tools.close());

  const first = await deployment.start(['serve'], generated);
  deployment.operatorKey = readFileSync(fileOf('operator.key'), 'utf8').trim();
  const admin = await createTenant(deployment);
  onTestFinished(admin.close);
  await admin.registerTool(tools.tool('whoami', 'GET /whoami', { headers: { 'x-token': 'sesame' } }));
  const stopped = await first.kill('SIGTERM');
  expect(stopped.code).toBe(0);
  expect(stopped.stdout + stopped.stderr).not.toContain(deployment.operatorKey);
  expect(['operator.key', 'secret.key'].map((name) => statSync(fileOf(name)).mode & 0o777)).toEqual([0o600, 0o600]);

  const second = await deployment.start(['serve'], generated);
  const call = { id: 'call', type: 'tool', toolName: 'whoami', outputMapping: { known: '$.result' } };
  const workflow = await admin.publish(chain([call, { id: 'done', type: 'end' }]));
  expect(await workflow.start().output()).toEqual({ known: true });
  expect((await admin.operator.query('{ tenants { nodes { id } } }')).tenants.nodes).toHaveLength(1);
  expect(await second.kill('SIGINT')).toMatchObject({ code: 0 });
});

test('a data directory in use is one line, and its owner goes on', async () => {
  const deployment = await createDeployment(createEmbeddedDatabase);
  await deployment.start(['serve']);

  for (const command of ['worker', 'migrate']) {
    expect(await runWeft([command], { env: deployment.env })).toEqual(oneLine('.* is in use by another Weft process'));
  }
  expect((await fetch(`${deployment.url}/readyz`)).status).toBe(200);
});

test('a busy port is one line', async () => {
  const { env } = await createDeployment();
  const occupant = await startToolServer();
  onTestFinished(() => occupant.close());
  const { port } = new URL(occupant.url);

  const result = await runWeft(['serve'], { env: { ...env, WEFT_PORT: port, WEFT_LOG_LEVEL: 'warn' } });

  expect(result).toEqual(oneLine(`Port ${port} .* WEFT_PORT`));
});

test.each([
  ['WEFT_PORT', { WEFT_PORT: 'eighty' }],
  ['WEFT_SECRET_KEY', { DATABASE_URL: 'postgres://never-reached.invalid/weft' }],
  ['WEFT_DATA_DIR', { WEFT_DATA_DIR: 'a-file' }],
])('a wrong or missing %s stops the start in one line', async (name, env) => {
  expect(await runWeft(['serve'], { cwd: createScratch({ 'a-file': '' }), env })).toEqual(oneLine(`${name} `));
});
