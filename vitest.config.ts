import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { findChromium } from './test/support/chromium.js';
import { findPostgres } from './test/support/postgres-server.js';

const serverTests = 'test/**/*.server.test.ts';
const browserTests = 'test/**/*.browser.test.ts';
const installTests = 'test/**/*.install.test.ts';
const noSkips = Boolean(process.env.WEFT_TEST_NO_SKIPS);
const withServerTests = noSkips || Boolean(await findPostgres());
const withBrowserTests = noSkips || Boolean(findChromium());

if (!withBrowserTests) console.warn('To run the tests of the console too, install Chromium and put it on PATH.');
if (!withServerTests) {
  console.warn(
    'To run the tests that need a database server too, install PostgreSQL 15 or later and put initdb on PATH.',
  );
}

export default defineConfig({
  // Vite would pick graphql's ES module, while the libraries that Node loads get its CommonJS one.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    // Only a guard against hangs: no test here measures speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Loading Weft takes longer than most files' tests, so a worker does it once. Each file has its own database.
    isolate: false,
    unstubEnvs: true,
    // Tests mostly wait, on a database or on another process.
    maxWorkers: availableParallelism() + 1,
    allowOnly: !noSkips,
    reporters: noSkips ? ['default', './test/support/no-skips-reporter.ts'] : ['default'],
    projects: [
      // On PGlite, or on the server at WEFT_TEST_DATABASE_URL.
      {
        extends: true,
        test: {
          name: 'any-database',
          include: ['test/**/*.test.ts'],
          exclude: [serverTests, browserTests, installTests],
        },
      },
      {
        extends: true,
        test: { name: 'browser', include: withBrowserTests ? [browserTests] : [] },
      },
      {
        extends: true,
        test: {
          name: 'server',
          include: withServerTests ? [serverTests] : [],
          globalSetup: 'test/support/provide-server.ts',
        },
      },
      // They need the registry, and test the last commit rather than the files at hand. See `npm run test:install`.
      {
        extends: true,
        test: { name: 'install', include: process.env.WEFT_TEST_INSTALL ? [installTests] : [] },
      },
    ],
  },
});
