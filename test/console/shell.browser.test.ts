import { expect } from 'vitest';
import { test } from '../support/browser.js';

const sectionsOf = async (page) => {
  const navigation = page.getByRole('navigation', { name: 'Sections' });
  await navigation.waitFor();
  return navigation.getByRole('link').allInnerTexts();
};

test('each role is offered its own sections, and lands on the first', async ({ weft, open }) => {
  const viewer = await open(await weft.member('viewer'));
  expect(await sectionsOf(viewer)).toEqual(['Workflows', 'Runs', 'Schedules', 'API explorer']);
  expect(viewer.url()).toContain(`/w/${weft.workspaceId}/workflows`);

  expect(await sectionsOf(await open(await weft.member('approver')))).toEqual(['Approvals', 'API explorer']);
  expect(await sectionsOf(await open(weft.operator))).toContain('Tenants');
});

test("a page that a role does not open says so, as does another tenant's", async ({ weft, stranger, open }) => {
  const page = await open(await weft.member('viewer'), '/keys');
  await page.getByText('This page is not open to you').waitFor();

  await page.goto(`/w/${stranger.workspaceId}/workflows`);
  await page.getByText('This page is not open to you').waitFor();

  await page.goto('/nowhere');
  expect(await page.getByRole('link', { name: 'Go to the start' }).getAttribute('href')).toBe('/');
});

test('signing out ends the session, and a credential that stops working leads to the sign-in', async ({
  weft,
  open,
}) => {
  const member = await weft.member('viewer');
  const [page, elsewhere] = [await open(member), await open(member)];
  await sectionsOf(elsewhere);

  await page.getByRole('button', { name: 'Account' }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await page.waitForURL('/sign-in');
  await elsewhere.reload();

  await elsewhere.waitForURL('/sign-in');
  await expect(member.query('{ viewer { permissions } }')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
});

test('a page comes under a policy with a nonce of its own, and an unknown route of the API is no page', async ({
  server,
}) => {
  const get = (path) => fetch(server.url + path, { headers: { accept: 'text/html' } });
  const policies = [await get('/'), await get('/approvals/any')].map(({ headers }) =>
    headers.get('content-security-policy'),
  );

  for (const policy of policies)
    expect(policy).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self' 'nonce-[^']+';/);
  expect(policies[0]).not.toBe(policies[1]);
  expect([(await get('/v1/nothing')).status, (await get('/assets/gone.js')).status]).toEqual([404, 404]);
});
