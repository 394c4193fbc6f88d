import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { test } from '../support/browser.js';
import { exportOf } from '../support/bundles.js';
import { chain, echoFlow } from '../support/flows.js';

const button = (within, name) => within.getByRole('button', { name, exact: true });
const pathOf = (weft, { id }, rest = '') => `/w/${weft.workspaceId}/workflows/${id}${rest}`;
const codeOf = (page) => page.getByRole('textbox', { name: 'The workflow as JSON' });
const tabsOf = (page) => page.getByRole('navigation', { name: 'Workflow' }).getByRole('link').allInnerTexts();
const untilDraft = (page, state) =>
  page
    .getByRole('status', { name: 'Draft' })
    .filter({ hasText: new RegExp(`^${state}$`) })
    .waitFor();

async function typeJson(page, ir) {
  await codeOf(page).press('ControlOrMeta+a');
  await page.keyboard.insertText(typeof ir === 'string' ? ir : JSON.stringify(ir));
}

async function downloadBy(page, control) {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), 'utf8') };
}

test('opening saves nothing, and an edit that is undone leaves the draft as it was written', async ({ weft, open }) => {
  const written =
    '{"nodes":[{"type":"start","id":"start","zeta":1},{"id":"done","type":"end"}],"name":"Odd","id":"odd",' +
    '"edges":[{"to":"done","from":"start"}],"stateSchema":{"toJSON":{"type":"string"},"__proto__":{"type":"number"}},' +
    '"unknown":{"z":0.1234567890123456,"a":9007199254740991}}';
  const workflow = await weft.create(JSON.parse(written));
  const stored = async () => {
    const { ir, revision } = (await workflow.read()).draft;
    return [JSON.stringify(ir), revision];
  };
  const page = await open(weft, pathOf(weft, workflow));

  await page.getByRole('button', { name: /^\d+ problems$/ }).click();
  await page.getByRole('menuitem', { name: /zeta/ }).click();
  await page.waitForURL(/node=start/);
  await button(page, 'Test').click();
  await button(page, 'Start run').waitFor();
  await page.getByText('JSON', { exact: true }).first().click();
  await codeOf(page).press('ControlOrMeta+s');

  await typeJson(page, written.replace('9007199254740991', '12345678901234567890'));
  await page.getByText('too large to hold exactly').waitFor();
  await untilDraft(page, 'Not saved');
  await page.getByRole('link', { name: 'Versions' }).click();
  await button(page, 'Stay').click();
  expect(await codeOf(page).innerText()).toContain('12345678901234567890');
  expect(await stored()).toEqual([written, 1]);

  await typeJson(page, written.replace('Odd', 'Even'));
  await page.getByText('Even', { exact: true }).waitFor();
  await button(page, 'Undo').press('ControlOrMeta+z');
  await page.getByRole('link', { name: 'All workflows' }).click();
  await page.getByRole('link', { name: 'Odd' }).waitFor();
  expect(await stored()).toEqual([written, 3]);
});

test('of two tabs the later one stops, and overwrites only when it is told to', async ({ weft, open }) => {
  const workflow = await weft.create(echoFlow());
  const nameStored = async () => (await workflow.read()).name;
  const path = pathOf(weft, workflow, '?view=json');
  const [one, other] = [await open(weft, path), await open(weft, path)];
  await codeOf(other).waitFor();

  await one.route('/graphql', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await typeJson(one, echoFlow({ name: 'Unanswered' }));
  await one.getByText('The server is not answering').waitFor();
  await typeJson(one, echoFlow({ name: 'One' }));
  await untilDraft(one, 'Saved');

  await typeJson(other, echoFlow({ name: 'Other', stray: true }));
  await other.getByText('This draft was saved elsewhere').waitFor();
  await button(other, '1 problem').waitFor();
  expect((await downloadBy(other, button(other, 'Download mine'))).text).toContain('"Other"');
  expect(await nameStored()).toBe('One');

  await button(other, 'Save mine over it').click();
  await button(other, 'Overwrite').click();
  await untilDraft(other, 'Saved');
  await typeJson(one, echoFlow({ name: 'One again' }));
  await button(one, 'Load theirs').click();
  await button(one, 'Discard mine').click();
  await codeOf(one).getByText('"Other"').waitFor();
  await codeOf(one).press('ControlOrMeta+z');
  expect(await codeOf(one).innerText()).not.toContain('One again');
  expect(await nameStored()).toBe('Other');
});

test('a tab that is behind does not test a draft that it does not show', async ({ weft, open }) => {
  const workflow = await weft.create(echoFlow());
  const page = await open(weft, pathOf(weft, workflow, '?panel=test'));
  await button(page, 'Start run').waitFor();
  await workflow.save(chain([{ id: 'done', type: 'end', output: { by: 'someone else' } }], { id: 'echo' }));

  await button(page, 'Start run').click();
  await button(page, 'Load theirs').click();
  expect(page.url()).not.toContain('run=');
  await button(page, 'Discard mine').click();
  await untilDraft(page, 'Saved');
  await button(page, 'Start run').click();
  await page.getByText('"by": "someone else"').waitFor();
});

test('what was unsaved when a session ended is offered again after signing in', async ({ weft, open }) => {
  const workflow = await weft.create(echoFlow());
  const member = await weft.member('configurator');
  const path = pathOf(weft, workflow, '?view=json');
  const page = await open(member, path);
  await codeOf(page).waitFor();

  await page.route('/graphql', (route) => route.abort());
  await typeJson(page, echoFlow({ name: 'Kept' }));
  await untilDraft(page, 'Not saved');
  await member.mutate('signOut', {}, '__typename');
  await page.unroute('/graphql');
  await page.waitForURL('/sign-in');
  const { email, password } = member;
  const { token } = await weft.withKey().mutate('signIn', { tenant: weft.slug, email, password }, 'token');
  await page.evaluate((credential) => localStorage.setItem('weft.credential', credential), token);
  await page.goto(path);
  await button(page, 'Restore').click();

  await expect.poll(async () => (await workflow.read()).name, { timeout: 60_000 }).toBe('Kept');
});

test('a workflow is imported with its report, exported, found and deleted, and another begun', async ({
  weft,
  stranger,
  model: _,
  open,
}) => {
  const ask = { id: 'ask', type: 'llm', model: 'elsewhere', promptTemplate: 'Grüß dich' };
  const bundle = await exportOf(stranger, await stranger.create(chain([ask, { id: 'done', type: 'end' }])));
  const page = await open(await weft.member('configurator'));
  await page.getByText('No workflows yet').waitFor();
  const taken = await weft.create(echoFlow({ id: 'flow', name: 'Taken' }));
  await weft.publish(echoFlow({ name: 'Echo' }));

  const dialog = page.getByRole('dialog');
  async function preview(encoding) {
    const file = { name: `${encoding}.json`, mimeType: 'application/json', buffer: Buffer.from(bundle, encoding) };
    await dialog.locator('input[type=file]').setInputFiles(file);
    await button(dialog, 'Preview').click();
  }
  await button(page, 'Import').click();
  await preview('latin1');
  await dialog.getByText('latin1.json is not UTF-8').waitFor();
  await preview('utf8');
  await dialog.getByRole('region', { name: 'What stops the import' }).getByText('already has a workflow').waitFor();
  await dialog.getByText('Missing', { exact: true }).waitFor();
  await dialog.getByLabel('Replace the draft').check();
  await dialog.getByRole('combobox', { name: 'Model elsewhere is called' }).click();
  await page.getByRole('option', { name: 'default' }).click();
  await dialog.getByText('Missing', { exact: true }).waitFor({ state: 'hidden' });
  expect((await taken.read()).name).toBe('Taken');
  await button(dialog, 'Import and replace').click();
  await dialog.getByText('Replaced', { exact: true }).waitFor();
  await button(dialog, 'Done').click();
  expect((await taken.read()).draft.ir.nodes[1]).toMatchObject({ ...ask, model: 'default' });

  await button(page, 'Actions for Flow').click();
  await page.getByRole('menuitem', { name: 'Export' }).click();
  await dialog.getByText('YAML').click();
  expect(await downloadBy(page, button(dialog, 'Download'))).toEqual({
    name: 'flow.yaml',
    text: await exportOf(weft, taken, { syntax: 'YAML' }),
  });

  await page.getByLabel('Search workflows').fill('FLO');
  await page.getByRole('link', { name: 'Echo' }).waitFor({ state: 'hidden' });
  await button(page, 'Actions for Flow').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await button(dialog, 'Delete').click();
  await page.getByText('No workflow matches').waitFor();
  expect(await taken.read()).toBeNull();

  await button(page, 'New workflow').click();
  await dialog.getByLabel('Name').fill('Echo');
  await button(dialog, 'Create').click();
  await dialog.getByText('already has a workflow "echo"').waitFor();
  await dialog.getByLabel('Name').fill('Café orders, 2nd');
  await button(dialog, 'Create').click();
  await untilDraft(page, 'Saved');
  const id = new URL(page.url()).pathname.split('/').at(-1);
  expect(await weft.workflow({ id }).read()).toMatchObject({ key: 'café_orders_2nd', name: 'Café orders, 2nd' });
});

test('a viewer finds no way to edit, and a runner gets only the form', async ({ weft, open }) => {
  const workflow = await weft.publish(echoFlow());
  const edits = /^(New workflow|Import|Actions for|Undo|Redo|Test$|Publish|Export|Add |Delete)/;
  const viewer = await open(await weft.member('viewer'));
  await viewer.getByText('Live 1.0.0').waitFor();
  expect(await viewer.getByRole('button', { name: edits }).count()).toBe(0);

  await viewer.getByRole('link', { name: 'Flow', exact: true }).click();
  await viewer.getByText('Read only').waitFor();
  expect(await viewer.getByRole('button', { name: edits }).count()).toBe(0);
  await viewer.getByText('JSON', { exact: true }).first().click();
  await typeJson(viewer, 'scribble');
  expect(await codeOf(viewer).innerText()).not.toContain('scribble');
  await viewer.goto(pathOf(weft, { id: 'wfl_gone' }));
  await viewer.getByText('There is no such workflow').waitFor();

  const runner = await open(await weft.member('runner'), pathOf(weft, workflow));
  await runner.getByText('This runs the live version, 1.0.0.').waitFor();
  expect(await tabsOf(runner)).toEqual(['Start', 'Runs', 'Chat']);
});

test('a new workflow is drawn, mended, tested and published without leaving the editor', async ({ weft, open }) => {
  const page = await open(await weft.member('configurator'));
  await button(page, 'Draw the first one').click();
  await page.getByRole('dialog').getByLabel('Name').fill('Hello');
  await page.keyboard.press('Enter');
  await button(page, 'No problems').waitFor();
  const workflow = weft.workflow({ id: new URL(page.url()).pathname.split('/').at(-1) });

  await button(page, 'Add LLM').click();
  await page.getByRole('button', { name: /^\d+ problems?$/ }).waitFor();
  await button(page, 'Undo').click();
  await button(page, 'Test').click();
  await button(page, 'Start run').click();
  await page.getByRole('region', { name: 'Trace' }).getByText('Completed').first().waitFor();
  expect(page.url()).toMatch(/run=run_.*panel=trace/);

  await button(page, 'Publish').click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Publish/ })
    .click();
  await page.getByText('Live 1.0.0').waitFor();

  await page.getByRole('group', { name: 'start (Start)' }).click();
  await button(page, 'Add Chat reply').click();
  await button(page, 'Test').click();
  await page.getByRole('textbox', { name: 'Message' }).waitFor();
  const { liveVersion } = await workflow.read('liveVersion { ir }');
  expect(liveVersion.ir.nodes.map(({ type }) => type)).toEqual(['start', 'end']);
});
