import { getIntrospectionQuery, isIntrospectionType } from 'graphql';
import { expect } from 'vitest';
import { createSchema } from '../../src/api/schema.js';
import { test } from '../support/weft.js';

test('every type, field and enum value has a description', () => {
  const parts = Object.values(createSchema().getTypeMap())
    .filter((type) => !isIntrospectionType(type))
    .flatMap((type) => [type, ...Object.values(type.getFields?.() ?? {}), ...(type.getValues?.() ?? [])]);

  expect(parts.filter((part) => !part.description).map((part) => part.name)).toEqual([]);
});

test('the schema can be read without a key, and a browser gets no page from another host', async ({ server, weft }) => {
  expect(await weft.withKey().query(getIntrospectionQuery())).toHaveProperty('__schema.types');

  const page = await fetch(`${server.url}/graphql`, { headers: { accept: 'text/html' } });
  expect(page.headers.get('content-type')).not.toContain('html');
});

test('without its database a server is alive but not ready, and its errors are logged, not told', async ({
  launch,
}) => {
  const { server, weft } = await launch({ worker: false });
  const statuses = () =>
    Promise.all(['healthz', 'readyz'].map(async (path) => (await fetch(`${server.url}/${path}`)).status));
  const extensions = { code: 'INTERNAL_SERVER_ERROR', requestId: expect.stringMatching(/^req_/) };
  const internal = { message: 'Internal server error', extensions };
  expect(await statuses()).toEqual([200, 200]);

  await server.services.db.close();

  expect(await statuses()).toEqual([200, 503]);
  expect(await weft.request('{ viewer { permissions } }')).toEqual({ errors: [internal] });
  expect((await weft.operator.request('{ tenants { nodes { id } } }')).errors).toEqual([
    { ...internal, path: ['tenants'], locations: expect.anything() },
  ]);
  await expect(weft.run({ id: 'any' }).events()).rejects.toThrow(/^INTERNAL_SERVER_ERROR: Internal server error$/);
  const logged = server.logs.map((line) => JSON.parse(line)).filter(({ msg }) => msg === 'A request failed');
  expect(logged.map(({ err }) => typeof err.stack)).toEqual(['string', 'string', 'string']);
});
