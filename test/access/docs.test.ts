import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { PAGE, withPermissionTable } from '../../scripts/permission-table.js';
import { blocksOf } from '../support/manual.js';
import { test } from '../support/weft.js';

const page = readFileSync(PAGE, 'utf8');
const unpadded = (text: string) => text.replaceAll(/ +\|/g, ' |').replaceAll(/-+ \|/g, '- |');

test('the table of permissions is what `npm run permissions` writes', () => {
  expect(page).toMatch(/^\| Permission /m);
  expect(unpadded(page)).toBe(unpadded(withPermissionTable(page)));
});

test('the examples invite a member, who joins, signs in and learns what they may do', async ({ weft }) => {
  const [invite, join, signIn, createRole, me, ...untested] = blocksOf('docs/administration.md', 'graphql');
  const account = { tenant: weft.slug, email: 'member@example.com', name: 'Member', password: 'four words in a row' };

  const { invitationCreate } = await weft.query(invite, account);
  await weft.withKey().query(join, { ...account, ...invitationCreate });
  const { token } = (await weft.withKey().query(signIn, account)).signIn;

  expect(await weft.withKey(token).query(me)).toEqual({
    viewer: { principal: { kind: 'MEMBER', name: 'Member' }, tenantPermissions: expect.arrayContaining(['runs.read']) },
    workspaces: { nodes: [{ name: 'Main', permissions: expect.arrayContaining(['workflows.edit']) }] },
  });
  expect((await weft.query(createRole)).roleCreate.role.id).toMatch(/^rol_/);
  expect(untested).toEqual([]);
});
