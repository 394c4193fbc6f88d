import { expect } from 'vitest';
import { test } from '../support/browser.js';
import { startProvider } from '../support/oidc-provider.js';
import { askFlow, setQuotas } from '../support/quotas.js';

const PASSWORD = 'a long enough password';
const WHO = '{ viewer { permissions } }';

const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
const field = (within, label) =>
  within.getByLabel(new RegExp(`^${label}( \\*)?$`)).and(within.locator('input:not([type=radio])'));
const row = (page, hasText) => page.getByRole('row').filter({ hasText });
const go = (page, name) => page.getByRole('navigation').getByRole('link', { name, exact: true }).click();

async function fill(page, values) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

async function choose(page, label, option) {
  await field(page, label).click();
  await page.getByRole('option', { name: new RegExp(`^${option}`) }).click();
}

/** Presses a dialog's button, and waits for it to close. */
async function submit(page, name) {
  await press(page.getByRole('dialog'), name);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

async function takeSecret(page, button, label) {
  await press(page.getByRole('dialog'), button);
  const secret = await field(page, label).inputValue();
  await submit(page, 'Done');
  return secret;
}

async function signOut(page) {
  await press(page, 'Account');
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await page.waitForURL('/sign-in');
}

test('a member is invited, signs in, is given roles and a new password, and is removed', async ({ weft, open }) => {
  const admin = await open(weft, '/members?tab=invitations');
  await press(admin, 'Invite');
  await fill(admin, { Email: 'new@example.com' });
  await choose(admin, 'Role', 'viewer');
  await choose(admin, 'Where', 'Main');
  const invitation = await takeSecret(admin, 'Create link', 'Invitation link');
  await row(admin, 'new@example.com').getByText('viewer in Main').waitFor();

  const page = await open(null, invitation);
  await fill(page, { 'Your name': 'Newcomer', 'New password': PASSWORD, 'Repeat it': PASSWORD });
  await press(page, 'Join');
  await page.waitForURL(`/w/${weft.workspaceId}/workflows`);
  await signOut(page);

  await page.goto('/account');
  expect(await field(page, 'Tenant').inputValue()).toBe(weft.slug);
  await fill(page, { Email: 'new@example.com', Password: 'not the password' });
  await press(page, 'Sign in');
  await page.getByText('The tenant, email or password is wrong.').waitFor();
  await fill(page, { Password: PASSWORD });
  await press(page, 'Sign in');
  await press(page, 'Change password');
  await fill(page, { 'Current password': PASSWORD, 'New password': `${PASSWORD} 2`, 'Repeat it': `${PASSWORD} 2` });
  await submit(page, 'Save');
  await row(page, 'This browser').waitFor();
  await weft.withKey().mutate('signIn', { tenant: weft.slug, email: 'new@example.com', password: `${PASSWORD} 2` });

  await admin.getByRole('tab', { name: 'Members' }).click();
  await admin.getByRole('searchbox').fill('nobody');
  await admin.getByText('No member matches').waitFor();
  await admin.getByRole('searchbox').fill('NEW@');
  await admin.getByRole('link', { name: 'Newcomer' }).click();
  await press(row(admin, 'viewer'), /^Revoke /);
  await submit(admin, 'Revoke role');
  await press(admin, 'Reset password');
  await page.goto(await takeSecret(admin, 'Create link', 'Reset link'));
  await fill(page, { 'New password': `${PASSWORD} 3`, 'Repeat it': `${PASSWORD} 3` });
  await press(page, 'Set password');
  await page.getByText('You have no role yet').waitFor();

  await press(admin, 'Grant a role');
  await choose(admin, 'Role', 'configurator');
  await submit(admin, 'Grant');
  await press(page, 'Check again');
  await page.waitForURL(/workflows$/);
  await go(page, 'Members');
  await page.getByRole('link', { name: 'Newcomer' }).click();
  await row(page, 'configurator').waitFor();
  expect(await page.getByRole('main').getByRole('button').count()).toBe(0);

  await admin.reload();
  await press(admin.getByRole('region', { name: 'Sessions' }), /^End /);
  await submit(admin, 'End session');
  await page.reload();
  await page.waitForURL('/sign-in');

  await press(admin, 'Remove');
  await submit(admin, 'Remove member');
  await admin.getByText('No members yet').waitFor();
  expect((await weft.query('{ members { nodes { id } } }')).members.nodes).toEqual([]);
});

test("a custom role's key is offered only what it holds, and the log tells what was done", async ({ weft, open }) => {
  await weft.createWorkspace('Other');
  const admin = await open(weft, '/roles');
  await press(row(admin, 'Reads workflows'), /^Duplicate /);
  await fill(admin, { Name: 'keeper' });
  await admin.getByRole('checkbox', { name: 'keys.manage' }).check();
  await submit(admin, 'Create role');
  await row(admin, 'Custom').filter({ hasText: 'keeper' }).waitFor();

  await press(row(admin, 'Custom'), /^Edit /);
  await admin.getByRole('checkbox', { name: 'usage.read' }).check();
  await submit(admin, 'Save');
  const { roles } = await weft.query('{ roles { permissions } }');
  expect(roles.at(-1).permissions.toSorted()).toEqual(['keys.manage', 'runs.read', 'usage.read', 'workflows.read']);

  await go(admin, 'API keys');
  await press(admin, 'New key');
  await fill(admin, { Name: 'Gate' });
  await choose(admin, 'Role', 'keeper');
  await choose(admin, 'Where', 'Main');
  const first = await takeSecret(admin, 'Create key', 'Secret');

  const page = await open(null, '/keys');
  await page.getByText('Key', { exact: true }).click();
  await fill(page, { 'API key': 'weft_wrong' });
  await press(page, 'Sign in');
  await page.getByText('This key is unknown').waitFor();
  await fill(page, { 'API key': first });
  await press(page, 'Sign in');
  await press(page, 'New key');
  for (const [label, offered] of [
    ['Where', ['Main']],
    ['Role', ['viewer', 'keeper']],
  ]) {
    await field(page, label).click();
    const options = page.getByRole('listbox', { name: label }).getByRole('option');
    await options.first().waitFor();
    expect((await options.allInnerTexts()).map((text) => text.split('\n')[0])).toEqual(offered);
    await options.first().click();
  }
  await submit(page, 'Cancel');

  // It rotates the key that it is signed in with, and stays so.
  await press(row(page, 'Gate'), /^Rotate /);
  const second = await takeSecret(page, 'Rotate key', 'Secret');
  await row(page, 'Gate').waitFor();
  await weft.withKey(second).query(WHO);
  await expect(weft.withKey(first).query(WHO)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });

  await press(row(admin, 'Gate'), /^Revoke /);
  await submit(admin, 'Revoke key');
  await expect(weft.withKey(second).query(WHO)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });

  await go(admin, 'Audit log');
  await row(admin, 'API key revoked').waitFor();
  await choose(admin, 'Action', 'apiKey.rotated');
  await row(admin, 'API key revoked').waitFor({ state: 'detached' });
  await press(admin, 'API key rotated');
  await submit(admin, 'All to this target');
  await row(admin, 'API key created').waitFor();
  expect(await admin.getByRole('table').getByRole('button').allInnerTexts()).toEqual([
    'API key revoked',
    'API key rotated',
    'API key created',
  ]);
});

test('an admin changes the settings and sets a provider, through which a person signs in', async ({ weft, open }) => {
  const provider = await startProvider();
  provider.claims = { sub: 'one', email: 'one@example.com', email_verified: true, groups: ['staff'] };
  const page = await open(weft, '/settings');
  await page.getByRole('switch', { name: 'Allow code nodes' }).press('Space');
  await fill(page, { 'Days to keep details': '3' });
  await press(page, 'Save');
  await submit(page, 'Save anyway');
  const { viewer } = await weft.query('{ viewer { tenant { codeNodesEnabled fullTraceDays summaryTraceDays } } }');
  expect(viewer.tenant).toEqual({ codeNodesEnabled: true, fullTraceDays: 3, summaryTraceDays: 90 });

  await press(page, 'Set up');
  await press(page, 'Add a group');
  await fill(page, { Issuer: provider.issuer, 'Client id': 'weft', 'Client secret': 'quokka', Group: 'staff' });
  await choose(page, 'Role', 'viewer');
  await submit(page, 'Save provider');
  await page.getByText('weft (with a secret)').waitFor();

  const person = await open(null, '/account');
  await person.getByText('Single sign-on', { exact: true }).click();
  await person.getByRole('button', { name: 'Continue' }).waitFor();
  await fill(person, { Tenant: weft.slug });
  await press(person, 'Continue');
  await row(person, 'Signs in with').getByText('Single sign-on').waitFor();
  expect((await weft.query('{ members { nodes { grants { role source } } } }')).members.nodes).toEqual([
    { grants: [{ role: 'viewer', source: 'PROVIDER' }] },
  ]);

  await press(page, 'Turn off');
  await submit(page, 'Remove provider');
  expect(await weft.query('{ oidcProvider { id } }')).toEqual({ oidcProvider: null });
});

test('a secret that cannot be copied, as over plain HTTP, says so', async ({ weft, open }) => {
  const page = await open(weft.operator, '/tenants');
  await press(page, 'New tenant');
  await fill(page, { Name: 'No clipboard' });
  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await press(page.getByRole('dialog'), 'Create tenant');
  await press(page, 'Copy');

  expect(await page.getByRole('dialog').getByRole('alert').innerText()).toContain('copy it yourself');
});

test('the operator makes a tenant, whose admin makes a workspace, and later suspends and deletes it', async ({
  weft,
  open,
}) => {
  const operator = await open(weft.operator, '/tenants');
  await press(operator, 'New tenant');
  await fill(operator, { Name: 'Example Works' });
  const owner = weft.withKey(await takeSecret(operator, 'Create tenant', 'Admin key'));
  await operator.getByRole('link', { name: 'Example Works' }).click();
  await press(operator, 'Suspend');
  await submit(operator, 'Suspend tenant');

  const page = await open(owner);
  await page.getByText('This tenant is suspended').waitFor();
  await page.getByRole('link', { name: 'Create a workspace' }).click();
  await fill(page, { Name: 'Sales' });
  await submit(page, 'Create workspace');
  await press(row(page, 'Sales'), /^Rename /);
  await fill(page, { Name: 'Support' });
  await submit(page, 'Save');
  await expect.poll(() => field(page, 'Workspace').inputValue(), { timeout: 60_000 }).toBe('Support');
  await press(row(page, 'Support'), /^Delete /);
  await page.getByLabel('to confirm').fill('Support');
  await submit(page, 'Delete workspace');
  await page.getByText('No workspaces yet').waitFor();

  await press(operator, 'Resume');
  await row(operator, 'Active').waitFor();
  await press(operator, 'Delete');
  await operator.getByLabel('to confirm').fill('example');
  await press(operator, 'Delete tenant');
  await owner.query(WHO);
  await operator.getByLabel('to confirm').fill('example-works');
  await submit(operator, 'Delete tenant');
  await expect(owner.query(WHO)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
});

test('the quotas that the operator sets are shown against what was used', async ({ weft, model, open }) => {
  model.script({ text: 'Hi', usage: { input: 600, output: 250 } });
  await (await weft.publish({ ...askFlow(), name: 'Greeter' })).start().output();
  await setQuotas(weft, { concurrentRuns: 5, modelCallsPerMinute: 60 });

  const operator = await open(weft.operator, `/tenants?tenant=${weft.tenantId}`);
  await press(operator, 'Edit quotas');
  await fill(operator, { 'Runs at once': '', 'Tokens a month': '2000', 'Cost a month': '12.5' });
  await submit(operator, 'Save');
  await press(operator, 'Add a budget');
  await choose(operator, 'Workspace id', weft.workspaceId);
  await fill(operator, { 'Tokens a month': '1000' });
  await submit(operator, 'Save');
  await row(operator, '850 of 1,000').waitFor();
  expect(await setQuotas(weft, {})).toMatchObject({
    concurrentRuns: null,
    modelCallsPerMinute: 60,
    monthlyTokens: 2000,
    monthlyCostUsd: 12.5,
  });

  await go(operator, 'Usage');
  await fill(operator, { Tenant: weft.slug });
  await operator.getByRole('option', { name: weft.slug }).click();
  await operator.getByText('850 of 2,000').waitFor();
  await operator.getByRole('region', { name: 'Breakdown' }).getByText(weft.workspaceId).waitFor();
  expect(await operator.getByRole('radiogroup', { name: 'Break down by' }).count()).toBe(0);

  const page = await open(weft, '/usage?by=workflow');
  await page.getByRole('figure', { name: 'Tokens by day' }).getByText('Monthly quota: 2,000').waitFor();
  await row(page, 'Main').getByText('850 of 1,000 (85%)').waitFor();
  await row(page, 'Greeter').getByText('600').waitFor();
  await page.getByRole('radiogroup', { name: 'Measure' }).getByText('Cost').click();
  await page.getByText('Monthly quota: $12.50').waitFor();
});
