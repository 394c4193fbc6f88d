import { onTestFinished } from 'vitest';
import { createTestDatabase } from './database.js';
import { startWeft } from './process.js';
import { createScratch } from './scratch.js';

/**
 * A fresh database and the settings of real processes on it, which all end with the test. Clients take it as their
 * target, and then follow `url` to whichever server started last.
 */
export async function createDeployment(create = createTestDatabase) {
  const operatorKey = 'the-operator-key-for-tests';
  const dataDir = createScratch();
  const database = await create();
  onTestFinished(database.drop);

  const deployment = {
    url: '',
    operatorKey,
    env: {
      WEFT_DATA_DIR: dataDir,
      WEFT_OPERATOR_KEY: operatorKey,
      WEFT_SECRET_KEY: 'a secret key for tests, of enough length',
      ...database.env,
    },
    async start(args: string[], env = {}) {
      const weft = await startWeft(args, { env: { ...deployment.env, ...env } });
      onTestFinished(() => weft.kill('SIGKILL'));
      deployment.url = weft.url ?? deployment.url;
      return weft;
    },
  };
  return deployment;
}
