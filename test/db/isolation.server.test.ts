import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { withConnection } from '../support/database.js';
import { createTenant, useDatabase } from './fixtures.js';
import { testIsolation } from './isolation-cases.js';

/** An empty database that belongs to a new user with these attributes. */
async function createOwnedDatabase(attributes: string) {
  const server = process.env.WEFT_TEST_DATABASE_URL!;
  const name = `weft_owner_${randomBytes(8).toString('hex')}`;
  const administer = (...statements: string[]) =>
    withConnection(server, async (admin) => {
      for (const statement of statements) await admin.query(statement);
    });
  await administer(
    `CREATE ROLE ${name} LOGIN PASSWORD '${name}' ${attributes}`,
    `CREATE DATABASE ${name} OWNER ${name}`,
  );
  const url = Object.assign(new URL(server), { username: name, password: name, pathname: `/${name}` }).href;
  return {
    location: { url },
    env: { DATABASE_URL: url },
    drop: () => administer(`DROP DATABASE ${name} WITH (FORCE)`, `DROP ROLE ${name}`),
  };
}

describe('as a superuser', () => {
  testIsolation(useDatabase());
});

describe('as an owner who cannot create roles', () => {
  const shared = useDatabase(() => createOwnedDatabase('NOCREATEROLE'));

  testIsolation(shared);

  test('a query outside any transaction of Weft sees no rows', async () => {
    await createTenant(shared.db);
    expect((await shared.db.queuePool.query('SELECT FROM tenants')).rowCount).toBe(0);
  });
});

// The superuser's database, above, has made the role.
describe('as an owner who bypasses row-level security', () => {
  testIsolation(useDatabase(() => createOwnedDatabase('BYPASSRLS IN ROLE weft_tenant')));
});
