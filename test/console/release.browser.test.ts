import { expect } from 'vitest';
import { copyRun } from '../features/insights/asking.js';
import { consoleTestWith } from '../support/browser.js';
import { casesOf } from '../support/cases.js';
import { chain } from '../support/flows.js';

const test = consoleTestWith({ limits: { insightRuns: 100, insightSteps: 600 } });

const sizing = ({ limit = 10, words = 'a large order', ...rest } = {}) =>
  chain(
    [
      { id: 'route', type: 'condition', branches: [{ when: `$.n > ${limit}`, next: 'large' }], defaultNext: 'small' },
      { id: 'large', type: 'end', output: { size: words } },
      { id: 'small', type: 'end', output: { size: 'small' } },
    ],
    { stateSchema: { n: { type: 'integer', required: true } }, ...rest },
  );
const asking = () =>
  chain(
    [
      { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Well?', outputMapping: { said: '$.output' } },
      { id: 'route', type: 'condition', branches: [{ when: "$.said == 'yes'", next: 'agreed' }], defaultNext: 'not' },
      { id: 'agreed', type: 'end', output: { agreed: true } },
      { id: 'not', type: 'end', output: { agreed: false } },
    ],
    { id: 'asking' },
  );

const pathOf = (weft, { id }, tab = '') => `/w/${weft.workspaceId}/workflows/${id}${tab}`;
const button = (within, name) => within.getByRole('button', { name, exact: true });
const choose = async (page, label, option) => {
  await page.getByRole('combobox', { name: label, exact: true }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
};

test('a draft is checked, refused by its cases, and published as a canary', async ({ weft, open }) => {
  const workflow = await weft.publish(sizing());
  await workflow.start({ n: 5 }).untilFinished();
  const moved = await workflow.start({ n: 15 }).untilFinished();
  const cases = casesOf(weft, workflow);
  await cases.save({ name: 'Fifteen is large', input: { n: 15 }, expect: { path: ['start', 'route', 'large'] } });
  await cases.require();
  await workflow.save(sizing({ limit: 20, words: 'a huge order' }));
  const page = await open(weft, pathOf(weft, workflow));
  const dialog = page.getByRole('dialog');

  await button(page, 'Publish').click();
  await dialog.getByText('2 changes from the live version, 1.0.0').waitFor();
  expect(await dialog.locator('ins').allInnerTexts()).toEqual(['20', 'huge']);
  await dialog.getByText('0 of 1 passed, 1 of 2 branches covered').waitFor();
  await dialog.getByText('1 of 2 recent runs would go the same way').waitFor();
  const parted = dialog.getByRole('listitem').filter({ hasText: 'Other path' });
  expect(await parted.getByRole('link').getAttribute('href')).toContain(moved.id);
  expect(await dialog.getByLabel('Version', { exact: true }).inputValue()).toBe('1.0.1');

  await dialog.getByLabel('Notes').fill('A higher limit');
  await dialog.getByRole('radio', { name: 'A canary' }).check();
  await dialog.getByLabel('Share of runs').fill('25');
  await button(dialog, 'Publish').click();
  await dialog.getByRole('alert').getByText('required cases failed').waitFor();

  await cases.require(false);
  await button(dialog, 'Publish').click();
  await dialog.waitFor({ state: 'detached' });
  expect(await workflow.read('canary { percent version { version notes } }')).toEqual({
    canary: { percent: 25, version: { version: '1.0.1', notes: 'A higher limit' } },
  });

  await button(page, 'Publish').click();
  await dialog.getByRole('link', { name: 'Promote or abort it' }).click();
  await button(page, 'Abort').click();
  await button(dialog, 'Abort').click();
  await page.getByRole('region', { name: 'Canary' }).waitFor({ state: 'detached' });
  expect(await workflow.read('canary { percent } liveVersion { version }')).toEqual({
    canary: null,
    liveVersion: { version: '1.0.0' },
  });

  await page.getByRole('link', { name: 'Editor' }).click();
  await button(page, 'Publish').click();
  await dialog.getByText('2 changes from').waitFor();
  await workflow.save(sizing({ limit: 'nonsense(' }));
  await button(dialog, 'Publish').click();
  await dialog.getByText('The draft is not at revision 2').waitFor();

  await page.reload();
  await button(page, 'Publish').click();
  await dialog.getByText('to mend before publishing').waitFor();
  expect(await button(dialog, 'Publish').isDisabled()).toBe(true);
});

test('a canary is promoted, and a version compared, viewed, rolled back to and restored', async ({ weft, open }) => {
  const workflow = await weft.publish(sizing());
  await workflow.publish(sizing({ words: 'a huge order' }), { version: '1.1.0', notes: 'Bolder', canaryPercent: 10 });
  await workflow.start({ n: 1 }, { version: '1.1.0' }).untilFinished();
  await workflow.save(
    sizing({ stateSchema: { n: { type: 'integer', required: true }, m: { type: 'string', required: true } } }),
  );
  const versions = pathOf(weft, workflow, '/versions');

  const viewer = await open(await weft.member('viewer'), `${versions}?from=1.1.0&to=1.0.0`);
  await viewer.getByRole('row', { name: 'Canary, 1.1.0 1 0 0%' }).waitFor();
  expect(await viewer.locator('del').innerText()).toBe('huge');
  await button(viewer, 'Actions for 1.1.0').click();
  await viewer.getByRole('menu').waitFor();
  expect(await viewer.getByRole('menuitem').allInnerTexts()).toEqual(['View', 'Show what it changed']);
  expect(await button(viewer, 'Promote').count()).toBe(0);

  const page = await open(weft, versions);
  const dialog = page.getByRole('dialog');
  const act = async (version, name) => {
    await button(page, `Actions for ${version}`).click();
    await page.getByRole('menuitem', { name }).click();
  };
  await page.getByText('This breaks callers').waitFor();
  await button(page, 'Change share').click();
  await dialog.getByLabel('Share of runs').fill('50');
  await button(dialog, 'Save').click();
  await page.getByText('with 50% of the runs').waitFor();
  await button(page, 'Promote').click();
  await button(dialog, 'Promote').click();
  await page.getByRole('listitem', { name: '1.1.0' }).getByText('Live').waitFor();

  await choose(page, 'To', '1.0.0');
  await page.waitForURL(/to=1\.0\.0/);
  await act('1.0.0', 'View');
  await dialog.locator('[data-id=large]').click();
  await dialog.getByRole('region', { name: 'Node' }).getByText('a large order').waitFor();
  await button(dialog, 'Close').click();

  await act('1.0.0', 'Roll back to it');
  expect(await dialog.locator('ins').innerText()).toBe('large');
  await button(dialog, 'Roll back').click();
  await page.getByRole('listitem', { name: '1.0.0' }).getByText('Live').waitFor();

  await act('1.1.0', 'Restore to the draft');
  await button(dialog, 'Replace the draft').click();
  await page.waitForURL(pathOf(weft, workflow));
  expect(await workflow.read('liveVersion { version } draft { ir }')).toEqual({
    liveVersion: { version: '1.0.0' },
    draft: { ir: sizing({ words: 'a huge order' }) },
  });
});

test('cases are run, mended, renamed, required and deleted, and a viewer only reads them', async ({ weft, open }) => {
  const workflow = await weft.create(asking());
  const cases = casesOf(weft, workflow);
  const mocks = { ask: { returns: { output: 'no' } } };
  await cases.save({ name: 'No', mocks, expect: { output: { agreed: false } } });
  await cases.save({ name: 'Yes', sys: { userId: 'u1' }, mocks, expect: { output: { agreed: true } } });

  const viewer = await open(await weft.member('viewer'), pathOf(weft, workflow, '/cases'));
  await viewer.getByText('Publishing does not depend on the cases.').waitFor();
  expect(await viewer.getByRole('button', { name: /^(Run|Edit|Delete)/ }).count()).toBe(0);

  const page = await open(weft, pathOf(weft, workflow, '/cases'));
  const dialog = page.getByRole('dialog');
  const row = (name) => page.getByRole('listitem', { name, exact: true });
  await button(page, 'Run all').click();
  await page.getByText('1 of 2 branches covered').waitFor();
  await row('Yes').getByRole('img', { name: 'Failed' }).waitFor();
  expect(await row('Yes').getByRole('listitem').allInnerTexts()).toEqual(['start', 'ask', 'route', 'not']);

  await button(row('Yes'), 'Edit').click();
  await dialog.getByRole('tab', { name: 'Mocks' }).click();
  await dialog.getByLabel('Result').fill('{ "output": "yes" }');
  await dialog.getByRole('tab', { name: 'Expectations' }).click();
  await choose(page, 'Count a node', 'agreed');
  await button(dialog, 'Try it on the draft').click();
  await dialog.getByText('It passes.').waitFor();
  await dialog.getByLabel('Name').fill('No');
  await button(dialog, 'Save').click();
  await dialog.getByText('Another case has this name.').waitFor();
  await dialog.getByLabel('Name').fill('Agreed');
  await button(dialog, 'Save').click();
  await button(row('Agreed'), 'Run').click();
  await row('Agreed').getByRole('img', { name: 'Passed' }).waitFor();

  await page.getByRole('switch', { name: 'Required for publishing' }).click();
  await page.getByRole('switch', { checked: true }).waitFor();
  await button(row('No'), 'Delete').click();
  await button(dialog, 'Delete').click();
  await row('No').waitFor({ state: 'detached' });
  const definition = {
    name: 'Agreed',
    sys: { userId: 'u1' },
    mocks: { ask: { returns: { output: 'yes' } } },
    expect: { output: { agreed: true }, visits: { agreed: 1 } },
  };
  expect(await workflow.read('casesRequired cases { nodes { definition } }')).toEqual({
    casesRequired: true,
    cases: { nodes: [{ definition }] },
  });
});

test('insights give charts, their figures and advice, and say what was left out', async ({
  server,
  weft,
  model,
  open,
}) => {
  const workflow = await weft.publish(asking());
  model.script('yes');
  await copyRun(server, await workflow.start().untilFinished(), 59);
  model.script({ status: 400 });
  const failed = await workflow.start().untilFinished();
  await copyRun(server, failed, 19);
  await workflow.publish();

  const page = await open(await weft.member('viewer'), pathOf(weft, workflow, '/insights'));
  await page.getByRole('group', { name: 'Failure rate' }).getByText('25%').waitFor();
  await page.getByText('a sample of 60 runs').waitFor();
  const advised = page.getByRole('region', { name: 'Advice' }).getByRole('link', { name: 'ask' });
  expect(await advised.first().getAttribute('href')).toBe(pathOf(weft, workflow, '?node=ask'));
  const byDay = page.getByRole('region', { name: 'Runs by day' });
  await byDay.getByRole('application').waitFor();
  await byDay.getByText('Table').click();
  await byDay.getByRole('row', { name: '60 20 0 0' }).waitFor();

  await copyRun(server, failed, 40);
  await choose(page, 'Window', 'Last 7 days');
  await page.getByText('The window has more runs than are read').waitFor();
  await choose(page, 'Version', '1.0.1');
  await page.getByText('No runs in this window').waitFor();
  expect(new URL(page.url()).search).toBe('?days=7&version=1.0.1');
});
