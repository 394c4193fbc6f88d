import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../support/client.js';
import { readDemo } from '../support/demo.js';
import { createDeployment } from '../support/deployment.js';
import { runHandle } from '../support/run-handle.js';
import { launchChromium } from '../support/tabs.js';
import { workflowHandle } from '../support/workflow-handle.js';

const button = (within, name) => within.getByRole('button', { name, exact: true });
const link = (within, name) => within.getByRole('link', { name, exact: true });
const group = (within, name) => within.getByRole('group', { name, exact: true });
const region = (page, name) => page.getByRole('region', { name, exact: true });
const tabOf = (page, name) => link(page.getByRole('navigation', { name: 'Workflow' }), name);
const nodeOf = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);
const idIn = (page, prefix) => new RegExp(`${prefix}_\\w+`).exec(page.url())[0];
const untilStatus = (page, status) => page.getByRole('status', { name: 'Run status' }).getByText(status).waitFor();
const pathOf = async (run) => (await run.steps()).filter(({ startedAt }) => startedAt).map(({ nodeId }) => nodeId);

async function select(page, id) {
  await button(page, 'Fit to view').click();
  await nodeOf(page, id).getByText(id, { exact: true }).click();
  await page.waitForURL((url) => url.searchParams.get('node') === id);
}

async function add(page, title) {
  await button(page, `Add ${title}`).click();
  await region(page, 'Inspector').getByRole('heading', { name: title, exact: true }).waitFor();
}

async function pick(page, input, name) {
  await input.click();
  await page.getByRole('option', { name }).click();
  await input.blur();
}

async function addRow(section, noun, name, value) {
  await button(section, `Add ${noun}`).click();
  await section.getByLabel(`Name of the ${noun}`).fill(name);
  if (value) await section.getByLabel(`Value of ${name}`).fill(value);
}

/** An order of up to 500 is refunded at once, and a larger one if a person approves. The rule's field is misspelt. */
async function draw(page) {
  const panel = region(page, 'Inspector');
  await button(page, 'New workflow').click();
  await page.getByRole('dialog').getByLabel('Name').fill('Returns');
  await button(page, 'Create').click();

  await button(panel, 'Workflow settings').click();
  await addRow(group(panel, 'State'), 'field', 'orderId');
  await button(panel, 'Details of orderId').click();
  await panel.getByRole('switch', { name: 'Required' }).check();

  await select(page, 'start');
  await add(page, 'Tool');
  await pick(page, panel.getByRole('combobox', { name: 'Tool' }), 'orderLookup');
  await button(panel, 'Add orderId').click();
  await addRow(group(panel, 'Save the result'), 'field', 'total', '$.result.total');

  await add(page, 'Condition');
  await group(panel, 'Rule 1').getByLabel('Field').fill('$.totl');
  await group(panel, 'Rule 1').getByLabel('Operator').selectOption('is at most');
  await group(panel, 'Rule 1').getByLabel('Value').fill('500');

  await add(page, 'Approval');
  await panel.getByLabel('Title', { exact: true }).fill('Refund order {{ orderId }}?');
  await button(page, 'Fit to view').click();
  await nodeOf(page, 'human').getByLabel('Exit: Approved').dragTo(nodeOf(page, 'end'), { steps: 5 });
  await page.getByRole('img', { name: 'human to end', exact: true }).waitFor({ state: 'attached' });

  await select(page, 'human');
  await add(page, 'End');
  await addRow(group(panel, 'Output'), 'value', 'outcome', 'declined');
  await select(page, 'end');
  await addRow(group(panel, 'Output'), 'value', 'outcome', 'refunded');
  await button(page, 'Tidy up').click();
}

async function mend(page, workflow) {
  const flag = nodeOf(page, 'condition').getByRole('img', { name: /^1 problem: .*totl/ });
  await flag.waitFor();
  await button(page, '1 problem').waitFor();
  await page.getByRole('status', { name: 'Draft' }).getByText('Saved', { exact: true }).waitFor();
  expect((await workflow.read()).draft.diagnostics).toMatchObject([{ code: 'FIELD_UNKNOWN', nodeId: 'condition' }]);

  await select(page, 'condition');
  const field = group(page, 'Rule 1').getByLabel('Field');
  await field.clear();
  await pick(page, field, '$.total');
  await button(page, 'No problems').waitFor();
  await flag.waitFor({ state: 'detached' });
}

async function testBothBranches(page, client) {
  const trace = region(page, 'Trace');
  await button(page, 'Test').click();
  await page.getByRole('form', { name: 'Run input' }).getByLabel('orderId').fill('A-1001');
  await button(page, 'Start run').click();
  await trace.getByText('"outcome": "refunded"').waitFor();
  await nodeOf(page, 'human').getByRole('img', { name: 'Skipped' }).waitFor();
  const first = runHandle(client, idIn(page, 'run'));
  expect(await pathOf(first)).toEqual(['start', 'tool', 'condition', 'end']);

  await trace.getByRole('button', { name: /^tool / }).click();
  await button(trace, 'Edit output and run from here').click();
  const total = page.getByRole('dialog').getByLabel('total', { exact: true });
  expect(await total.inputValue()).toBe('45');
  await total.fill('900');
  await button(page, 'Run from here').click();
  await nodeOf(page, 'human').getByRole('img', { name: 'Waiting' }).waitFor();
  await button(trace, 'Reject').click();
  await trace.getByText('"outcome": "declined"').waitFor();
  const second = runHandle(client, idIn(page, 'run'));
  expect(await pathOf(second)).toEqual(['start', 'tool', 'condition', 'human', 'end_2']);
  expect(await second.read('forkedFrom { id }')).toEqual({ forkedFrom: { id: first.id } });
}

async function confirmPublishing(page, version) {
  await button(page.getByRole('dialog'), 'Publish').click();
  await page.getByText(`Live ${version}`).waitFor();
}

async function approveLiveRun(page, approver, client) {
  await tabOf(page, 'Runs').click();
  await button(page, 'Run').click();
  await page.getByRole('form', { name: 'Run input' }).getByLabel('orderId').fill('A-1002');
  await button(page, 'Start run').click();
  await untilStatus(page, 'Waiting');
  const run = runHandle(client, idIn(page, 'run'));
  const [{ id }] = await run.approvals();

  await link(approver, 'Approvals').click();
  await approver.getByRole('link', { name: 'Refund order A-1002?' }).click();
  await approver.getByLabel('Comment').fill('It came back unused');
  await button(approver, 'Approve').click();
  await approver.getByText('You approved this.').waitFor();

  await untilStatus(page, 'Completed');
  expect(await run.read('output version { version } startedBy { name }')).toEqual({
    output: { outcome: 'refunded' },
    version: { version: '1.0.0' },
    startedBy: { name: 'Admin' },
  });
  const { approval } = await client.query(`{ approval(id: "${id}") { decisions { decidedBy { name } comment } } }`);
  expect(approval.decisions).toEqual([{ decidedBy: { name: 'Approver' }, comment: 'It came back unused' }]);
}

async function raiseLimitAndRollBack(page, workflow) {
  const dialog = page.getByRole('dialog');
  async function expectDiff(within, removed, added) {
    await within.locator('ins', { hasText: added }).waitFor();
    expect(await within.locator('del, ins').allInnerTexts()).toEqual([removed, added]);
  }

  await link(page, 'Returns').click();
  await select(page, 'condition');
  await group(page, 'Rule 1').getByLabel('Value').fill('2000');
  await button(page, 'Publish').click();
  await expectDiff(dialog, '500', '2000');
  await confirmPublishing(page, '1.0.1');
  expect(await workflow.start({ orderId: 'A-1002' }).output()).toEqual({ outcome: 'refunded' });

  await tabOf(page, 'Versions').click();
  await button(page, 'Actions for 1.0.1').click();
  await page.getByRole('menuitem', { name: 'Show what it changed' }).click();
  await expectDiff(region(page, 'Compare'), '500', '2000');
  await button(page, 'Actions for 1.0.0').click();
  await page.getByRole('menuitem', { name: 'Roll back to it' }).click();
  await expectDiff(dialog, '2000', '500');
  await button(dialog, 'Roll back').click();
  await page.getByText('Live 1.0.0').waitFor();
  const run = await workflow.start({ orderId: 'A-1002' }).untilWaiting();
  expect(await run.read('version { version }')).toEqual({ version: { version: '1.0.0' } });
}

async function findNoWayToEdit(page, workflow) {
  const before = await workflow.read();
  const edits = /^(New|Import|Add|Remove|Delete|Duplicate|Undo|Redo|Tidy|Test$|Publish|Run$|Edit|Save|Cancel)/;
  const offered = () => page.getByRole('button', { name: edits }).allInnerTexts();
  await link(page, 'Returns').waitFor();
  expect(await offered()).toEqual([]);

  await link(page, 'Returns').click();
  await select(page, 'condition');
  await page.keyboard.press('Delete');
  await nodeOf(page, 'human').getByText('Approved').dragTo(nodeOf(page, 'tool'), { steps: 5 });
  await select(page, 'condition');
  const panel = region(page, 'Inspector');
  expect(await group(panel, 'Rule 1').getByLabel('Value').inputValue()).toBe('2000');
  expect(await panel.locator(':is(input, textarea, select):enabled:not([readonly], [type=hidden])').count()).toBe(0);
  expect(await offered()).toEqual([]);

  await tabOf(page, 'Versions').click();
  await button(page, 'Actions for 1.0.1').click();
  await page.getByRole('menu').waitFor();
  expect(await page.getByRole('menuitem').allInnerTexts()).toEqual(['View', 'Show what it changed']);
  expect(await offered()).toEqual([]);
  expect(await workflow.read()).toEqual(before);
}

test('in the demo a workflow is drawn, mended, tested, published, approved and rolled back, with no JSON typed', async () => {
  const deployment = await createDeployment();
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const demo = await readDemo(await deployment.start(['serve', '--demo']), browser);
  const client = createClient(deployment, demo.key);
  onTestFinished(client.close);

  const admin = await demo.signIn('admin');
  await draw(admin.page);
  const workflow = workflowHandle(client, idIn(admin.page, 'wfl'));
  await mend(admin.page, workflow);
  await testBothBranches(admin.page, client);

  await button(admin.page, 'Publish').click();
  await confirmPublishing(admin.page, '1.0.0');
  const { ir } = (await workflow.read('liveVersion { ir }')).liveVersion;
  expect(ir.stateSchema).toEqual({ orderId: { type: 'string', required: true } });
  expect(ir.nodes).toMatchObject([
    { id: 'start', next: 'tool' },
    { id: 'end', output: { outcome: 'refunded' } },
    { id: 'tool', toolName: 'orderLookup', inputMapping: { orderId: '$.orderId' }, next: 'condition' },
    { id: 'condition', branches: [{ when: '$.total <= 500', next: 'end' }], defaultNext: 'human' },
    { id: 'human', next: 'end', rejectNext: 'end_2' },
    { id: 'end_2', output: { outcome: 'declined' } },
  ]);

  const approver = await demo.signIn('approver');
  await approveLiveRun(admin.page, approver.page, client);
  await raiseLimitAndRollBack(admin.page, workflow);
  const viewer = await demo.signIn('viewer');
  await findNoWayToEdit(viewer.page, workflow);
  expect([admin, approver, viewer].flatMap(({ faults }) => faults)).toEqual([]);
}, 600_000);
