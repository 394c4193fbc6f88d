import { test as base } from 'vitest';
import { startModelServer } from './model-server.js';
import { type ServerOptions, startServer } from './server.js';
import { createTenant } from './tenant.js';
import { startToolServer } from './tool-server.js';

/**
 * A `test` whose file shares one Weft with these options. A test names the fixtures that it needs:
 *
 * - `weft`: the admin of a fresh tenant with one workspace. `stranger`: the admin of another.
 * - `server`: the Weft itself.
 * - `model`: a stand-in provider, registered as `default`. `tools`: a stand-in for the services behind tools.
 * - `launch(options)`: starts one more Weft for this test alone, and gives `{ server, weft }`.
 */
export function testWith(options: ServerOptions) {
  return base.extend({
    server: [async ({}, use) => useAndClose(await startServer(options), use), { scope: 'file' }],
    weft: async ({ server }, use) => useAndClose(await createTenant(server), use),
    stranger: async ({ server }, use) => useAndClose(await createTenant(server), use),
    model: async ({ weft }, use) => {
      const model = await startModelServer();
      await weft.registerModel(model.model('default'));
      await useAndClose(model, use);
    },
    tools: async ({}, use) => useAndClose(await startToolServer(), use),
    launch: async ({ onTestFinished }, use) => {
      await use(async (own: ServerOptions = {}) => {
        const server = await startServer(own);
        onTestFinished(() => server.close());
        const weft = await createTenant(server);
        onTestFinished(() => weft.close());
        return { server, weft };
      });
    },
  });
}

export const test = testWith({});

async function useAndClose(fixture, use) {
  await use(fixture);
  await fixture.close();
}
