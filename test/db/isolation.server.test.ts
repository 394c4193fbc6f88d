import { describe, expect, test } from 'vitest';
import { createOwnedDatabase } from '../support/database.js';
import { createTenant, useDatabase } from './fixtures.js';
import { testIsolation } from './isolation-cases.js';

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
