import type { TestProject } from 'vitest/node';
import { startPostgresServer } from './postgres-server.js';

/** Gives the `*.server.test.ts` files a WEFT_TEST_DATABASE_URL when the run has none. Other files keep PGlite. */
export default async function provideServer(project: TestProject) {
  if (process.env.WEFT_TEST_DATABASE_URL) return undefined;
  const server = await startPostgresServer();
  project.config.env = { ...project.config.env, WEFT_TEST_DATABASE_URL: server.url };
  return () => server.stop();
}
