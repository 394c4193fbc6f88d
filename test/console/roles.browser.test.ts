import { expect } from 'vitest';
import { roleNames } from '../../src/access/roles.js';
import { test } from '../support/browser.js';
import { fillTenant } from '../support/full-tenant.js';
import { watchRequests } from '../support/watch-requests.js';

const DEAD_END = /not open to you|could not be (shown|loaded)|There is no such/;

test('no page that a role is offered asks for what the role may not read', async ({ weft, model, tools, open }) => {
  const { waiting } = await fillTenant({ weft, model, tools });
  const clients = Object.fromEntries(await Promise.all(roleNames.map(async (role) => [role, await weft.member(role)])));
  clients['admin of one workspace'] = await weft.member('admin', { workspaceId: weft.workspaceId });
  clients.operator = weft.operator;
  const faults = {};

  for (const [role, client] of Object.entries(clients)) {
    const page = await open(client, 'about:blank');
    const { errors, untilIdle } = watchRequests(page);
    await page.goto('/');

    async function visitAll(name, onEach = async (_title) => {}) {
      const links = page.getByRole('navigation', { name, exact: true }).getByRole('link');
      await links.first().waitFor();
      for (const link of await links.all()) {
        await link.click();
        await link.and(page.locator('[aria-current=page]')).waitFor();
        await check();
        await onEach(await link.getAttribute('aria-label'));
      }
    }
    async function check() {
      await untilIdle();
      const [deadEnd] = DEAD_END.exec(await page.locator('main').innerText()) ?? [];
      if (deadEnd) errors.push(`${page.url()}: ${deadEnd}`);
    }
    async function follow(link) {
      await link.click();
      await link.waitFor({ state: 'detached' });
      await check();
    }

    await visitAll('Sections', async (title) => {
      if (title === 'Knowledge bases' && role !== 'operator')
        await follow(page.getByRole('link', { name: 'handbook' }));
      if (title === 'Runs' && role !== 'runner') await follow(page.locator(`td a[href$=${waiting.id}]`));
      if (title !== 'Workflows') return;
      await follow(page.getByRole('link', { name: 'Expense approval' }));
      await visitAll('Workflow');
    });
    if (errors.length > 0) faults[role] = errors;
    await page.close();
  }
  expect(faults).toEqual({});
});
