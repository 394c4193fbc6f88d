import { expect } from 'vitest';
import { test } from '../support/weft.js';

test.for(['0000-06-01T00:00:00Z', '0001-01-01T00:00:00+02:00', '9999-12-31T23:59:59-05:00'])(
  'the time %s, which the database could not give back, is refused',
  async (expiresAt, { weft }) => {
    await expect(weft.mutate('apiKeyCreate', { name: 'Key', role: 'viewer', expiresAt })).rejects.toThrow(
      'the years 1 to 9999',
    );
  },
);

test('the first and the last time are taken', async ({ weft }) => {
  const expiresAt = '9999-12-31T23:59:59.999Z';

  const { apiKey } = await weft.mutate(
    'apiKeyCreate',
    { name: 'Key', role: 'viewer', expiresAt },
    'apiKey { expiresAt }',
  );
  const { auditLog } = await weft.query('{ auditLog(from: "0001-01-01T00:00:00Z", first: 1) { nodes { action } } }');

  expect(apiKey).toEqual({ expiresAt });
  expect(auditLog.nodes).toEqual([{ action: 'apiKey.created' }]);
});
