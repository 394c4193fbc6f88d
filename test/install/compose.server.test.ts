// There may be no Docker engine, so each container of Weft is stood in for by a process with its command and settings.
import { execFile } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { createClient } from '../support/client.js';
import { createOwnedDatabase } from '../support/database.js';
import { root, startWeft } from '../support/process.js';
import { createScratch } from '../support/scratch.js';
import { blockWith, createFirstTenant, outputOf, publishAndRun } from './stranger.js';

const read = (path) => readFileSync(join(root, path), 'utf8');
const { services } = parse(read('compose.yaml'), { merge: true });
const dockerfile = read('Dockerfile');
const imageEnv = parseEnv(/^ENV (.*)/m.exec(dockerfile)[1].replaceAll(' ', '\n'));
const [checker, ...checkArgs] = JSON.parse(/^HEALTHCHECK .* CMD (.*)/m.exec(dockerfile)[1]);
const checkHealth = (port) =>
  promisify(execFile)(checker, checkArgs, { env: { ...process.env, WEFT_PROBE_PORT: port } });

function environmentOf(service, variables) {
  const fill = (_, name, kind, fallback) => {
    if (!variables[name] && kind === '?') throw new Error(`${name} is required.`);
    return variables[name] || fallback;
  };
  return Object.fromEntries(
    Object.entries<string>(service.environment).map(([name, value]) => [
      name,
      value.replace(/\$\{(\w+):([?-])(.*?)\}/g, fill),
    ]),
  );
}

async function makeSecrets(folder = createScratch()) {
  await outputOf(blockWith('> .env'), folder);
  return parseEnv(readFileSync(join(folder, '.env'), 'utf8'));
}

test('the secrets have no defaults, and the manual makes them once, for their owner alone', async () => {
  const folder = createScratch();
  const secrets = await makeSecrets(folder);

  expect(Object.keys(secrets)).toHaveLength(3);
  for (const name of Object.keys(secrets)) {
    expect(() => environmentOf(services.api, { ...secrets, [name]: '' })).toThrow(`${name} is required.`);
  }
  expect(statSync(join(folder, '.env')).mode & 0o077).toBe(0);
  await expect(makeSecrets(folder)).rejects.toThrow('.env');
});

test('Weft signs in to the database as the user that its container creates', async () => {
  const secrets = await makeSecrets();
  const { POSTGRES_USER: user, POSTGRES_PASSWORD } = environmentOf(services.database, secrets);

  for (const service of [services.api, services.worker]) {
    expect(environmentOf(service, secrets)).toMatchObject({
      DATABASE_URL: `postgres://${user}@database:5432/${user}`,
      PGPASSWORD: POSTGRES_PASSWORD,
    });
  }
});

test('the API and two workers start together on an empty database, finish a run, and stop on SIGTERM', async () => {
  const database = await createOwnedDatabase('SUPERUSER');
  onTestFinished(database.drop);
  const url = new URL(database.location.url);
  const secrets = { ...(await makeSecrets()), POSTGRES_PASSWORD: url.password };
  url.password = '';
  // Containers have addresses of their own, and these processes share one.
  const local = {
    DATABASE_URL: url.href,
    WEFT_HOST: '127.0.0.1',
    WEFT_PROBE_PORT: '0',
    WEFT_DATA_DIR: createScratch(),
  };
  const start = async (service) => {
    const weft = await startWeft(service.command, {
      env: { ...imageEnv, ...environmentOf(service, secrets), ...local },
    });
    onTestFinished(() => weft.kill());
    const [, probePort] = await weft.printed(/answers probes on \S+:(\d+)/);
    return { ...weft, probePort };
  };

  const all = await Promise.all(
    [services.api, ...Array(services.worker.deploy.replicas).fill(services.worker)].map(start),
  );
  const [api, ...workers] = all;
  const admin = createClient(api, await createFirstTenant(api.url, secrets.WEFT_OPERATOR_KEY));
  const run = await publishAndRun(admin, JSON.parse(read('examples/expense-approval.json')), {
    items: [{ amount: 42 }],
  });

  expect(run).toMatchObject({ status: 'COMPLETED', output: { total: 42 } });
  expect(workers).toHaveLength(2);
  for (const weft of all) {
    await checkHealth(weft.probePort);
    expect(await weft.kill('SIGTERM')).toMatchObject({ code: 0 });
    await expect(checkHealth(weft.probePort)).rejects.toMatchObject({ code: 1 });
  }
  expect(api.output.stderr).not.toContain('A run ended');
  expect(workers.map(({ output }) => output.stderr).join('')).toContain('A run ended');
});
