import { expect } from 'vitest';
import { test } from '../support/browser.js';
import { approvalFlow } from '../support/flows.js';
import { createBase } from '../support/knowledge.js';

const button = (within, name) => within.getByRole('button', { name, exact: true });

test('an earlier answer is not shown as that to the next question', async ({ weft, open }) => {
  const base = await createBase(weft);
  await base.index({ refunds: 'Refunds take five days.', shipping: 'Parcels leave daily.' });
  const page = await open(weft, `/knowledge/${base.id}?tab=search&query=refund`);
  await page.getByRole('article').getByText('five days').waitFor();

  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route('/graphql', (route) => released.then(() => route.continue()));
  await page.getByRole('searchbox', { name: 'Query' }).fill('parcel');
  await page.keyboard.press('Enter');
  await page.getByRole('article').waitFor({ state: 'detached' });
  release();
  await page.getByRole('article').getByText('leave daily').waitFor();
});

test('a list is live again after a restart, and shows what it missed', async ({ server, weft, open }) => {
  const workflow = await weft.publish(approvalFlow());
  const run = await workflow.start().untilWaiting();
  const page = await open(weft, `/w/${weft.workspaceId}/runs`);
  await page.getByRole('cell', { name: 'Waiting' }).waitFor();

  await server.restart({ port: Number(new URL(server.url).port) });
  await weft.mutate('runCancel', { runId: run.id });
  await page.getByRole('cell', { name: 'Cancelled' }).waitFor();
  await workflow.start();
  await page.getByRole('cell', { name: 'Waiting' }).waitFor();
  await page.getByLabel('1 waiting').waitFor();
});

test("rotating one's own key shows its new secret, though the old one is refused meanwhile", async ({ weft, open }) => {
  const page = await open(weft, '/keys');
  const stored = () => page.evaluate("localStorage.getItem('weft.credential')");
  await page.getByRole('button', { name: /^Rotate/ }).click();
  await button(page, 'Rotate key').click();
  // The count of waiting approvals is followed on every page.
  await expect.poll(stored, { timeout: 60_000 }).toBeNull();

  const secret = await page.getByRole('textbox', { name: 'Secret' }).inputValue();
  await button(page, 'Done').click();
  await page.getByRole('link', { name: 'Roles' }).click();
  await page.getByRole('heading', { name: 'Roles', exact: true }).waitFor();
  expect(await stored()).toBe(secret);
});
