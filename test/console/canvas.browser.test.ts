import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/browser.js';
import { chain } from '../support/flows.js';

const expenses = JSON.parse(readFileSync('examples/expense-approval.json', 'utf8'));
const bare = {
  id: 'bare',
  name: 'Bare',
  nodes: [
    { id: 'start', type: 'start', next: 'done' },
    { id: 'done', type: 'end' },
  ],
};

const pathOf = (weft, workflow) => `/w/${weft.workspaceId}/workflows/${workflow.id}`;
const nodeOf = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);
const portOf = (page, id, exit) => page.locator(`[data-nodeid="${id}"][data-handleid="${exit}"]`);
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const draftOf = async (workflow) => (await workflow.read('draft { ir revision }')).draft;
const saved = (workflow, pick) => expect.poll(async () => pick((await draftOf(workflow)).ir), { timeout: 20_000 });
const byId = (id) => (ir) => ir.nodes.find((node) => node.id === id);

async function drag(page, from, to) {
  await from.hover();
  await page.mouse.down();
  const { x, y, width, height } = await to.boundingBox();
  await page.mouse.move(x + width * 0.6, y + height * 0.7, { steps: 5 });
  await page.mouse.up();
}

test('a workflow is drawn by pointer and by keyboard, and each gesture is one step to undo', async ({ weft, open }) => {
  const workflow = await weft.create(bare);
  const page = await open(weft, pathOf(weft, workflow));

  await page.getByRole('group', { name: 'start (Start)' }).click();
  await press(page, 'Add Condition');
  await page.getByRole('searchbox', { name: 'Search nodes' }).fill('appro');
  await page.keyboard.press('Enter');
  await saved(workflow, (ir) => ir.nodes).toEqual([
    { id: 'start', type: 'start', next: 'condition' },
    { id: 'done', type: 'end' },
    { id: 'condition', type: 'condition', branches: [{ when: '', next: 'done' }], defaultNext: 'human' },
    { id: 'human', type: 'human' },
  ]);
  await nodeOf(page, 'condition')
    .getByRole('img', { name: /problem/ })
    .waitFor();

  await press(page, 'Fit to view');
  await drag(page, portOf(page, 'human', 'next'), nodeOf(page, 'done'));
  await page.getByRole('img', { name: 'human to done' }).waitFor({ state: 'attached' });
  await nodeOf(page, 'human').press('c');
  await page.getByRole('dialog').getByRole('combobox', { name: 'Rejected' }).pressSequentially('done');
  await page.keyboard.press('Enter');
  await saved(workflow, byId('human')).toMatchObject({ next: 'done', rejectNext: 'done' });
  await page.keyboard.press('Backspace');
  await saved(workflow, byId('human')).toEqual({ id: 'human', type: 'human', next: 'done' });
  await page.getByRole('dialog').getByRole('button', { name: 'Close' }).click();

  await page.getByRole('button', { name: 'Add Loop' }).dragTo(page.getByRole('region', { name: 'Canvas' }), {
    targetPosition: { x: 200, y: 150 },
  });
  await nodeOf(page, 'loop_start').waitFor();
  await page.getByRole('button', { name: 'Add Set fields' }).dragTo(nodeOf(page, 'loop'));
  await drag(page, portOf(page, 'loop_start', 'next'), nodeOf(page, 'assign'));
  await drag(page, portOf(page, 'assign', 'next'), nodeOf(page, 'done'));
  await page.getByText('No edge crosses the wall of a loop').waitFor();
  await saved(workflow, (ir) => byId('loop')(ir)?.body.nodes).toEqual([
    { id: 'loop_start', type: 'start', next: 'assign' },
    { id: 'assign', type: 'assign' },
  ]);

  const { ir: before } = await draftOf(workflow);
  await drag(page, nodeOf(page, 'human'), nodeOf(page, 'loop'));
  await saved(workflow, (ir) => byId('loop')(ir).body.nodes.at(-1)).toEqual({ id: 'human', type: 'human' });
  await page.keyboard.press('Control+z');
  await saved(workflow, (ir) => ir).toEqual(before);

  await nodeOf(page, 'done').click();
  await page.keyboard.press('Delete');
  await saved(workflow, byId('condition')).toMatchObject({ branches: [{ next: [] }] });
  await page.keyboard.press('Control+z');
  await saved(workflow, (ir) => ir).toEqual(before);

  await page.getByRole('img', { name: 'start to condition' }).dispatchEvent('click');
  await page.getByRole('toolbar', { name: 'Selection' }).getByRole('button', { name: 'Delete' }).click();
  await saved(workflow, byId('start')).toEqual({ id: 'start', type: 'start' });
});

test('looking changes nothing, nodes are pasted into another workflow, and a viewer can only look', async ({
  weft,
  open,
}) => {
  const [source, target] = [await weft.create(expenses), await weft.create(bare)];
  const [first, second] = expenses.nodes;
  const page = await open(weft, pathOf(weft, source));

  await nodeOf(page, first.id).click();
  await nodeOf(page, second.id).click({ modifiers: ['Shift'] });
  await page.getByText('2 nodes').waitFor();
  await page.keyboard.press('Control+c');
  await press(page, 'Zoom in');
  expect(await page.getByRole('button', { name: 'Undo' }).isDisabled()).toBe(true);

  await page.goto(pathOf(weft, target));
  await nodeOf(page, 'done').click();
  await page.keyboard.press('Control+v');
  await saved(target, byId('start_2')).toEqual({ id: 'start_2', type: 'start', next: second.id });
  await page.keyboard.press('Control+d');
  await saved(target, byId('start_3')).toMatchObject({ next: `${second.id}_2` });
  await page.keyboard.press('Control+x');
  await saved(target, (ir) => ir.nodes.length).toBe(4);
  expect(await draftOf(source)).toEqual({ ir: expenses, revision: 1 });

  const viewer = await open(await weft.member('viewer'), pathOf(weft, source));
  await nodeOf(viewer, second.id).click();
  await viewer.locator(`.selected[data-id="${second.id}"]`).waitFor();
  await viewer.keyboard.press('Delete');
  expect(await nodeOf(viewer, second.id).count()).toBe(1);
  expect(await viewer.getByRole('button', { name: /^(Add LLM|Tidy up|Duplicate)$/ }).count()).toBe(0);
});

test('a long workflow opens readable, follows its run, and shows the path, the skips, the words and the passes', async ({
  weft,
  model,
  open,
}) => {
  let release;
  model.script({ text: ['<i>Thinking</i>', new Promise((resolve) => (release = resolve)), ' done'] });
  const body = {
    nodes: [
      { id: 'pass', type: 'start', next: 'passed' },
      { id: 'passed', type: 'end' },
    ],
  };
  const workflow = await weft.create(
    chain(
      [
        { id: 'route', type: 'condition', branches: [{ when: '$.amount < 9', next: 'each' }], defaultNext: 'aside' },
        { id: 'aside', type: 'assign', set: { amount: 0 } },
        { id: 'each', type: 'loop', times: 3, body },
        ...[1, 2, 3].map((amount) => ({ id: `step${amount}`, type: 'assign', set: { amount } })),
        { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Think', timeoutMs: 300_000 },
        { id: 'done', type: 'end' },
      ],
      { stateSchema: { amount: { type: 'number', default: 1 } } },
    ),
  );
  const page = await open(weft, pathOf(weft, workflow), { colorScheme: 'dark' });
  const inView = async (id) => {
    const stage = await page.getByRole('region', { name: 'Canvas' }).boundingBox();
    const { x, width } = await nodeOf(page, id).boundingBox();
    return x >= stage.x && x + width <= stage.x + stage.width;
  };
  const untilLit = (id, name) => nodeOf(page, id).getByRole('img', { name }).waitFor();

  expect((await nodeOf(page, 'start').boundingBox()).width).toBeGreaterThan(150);
  expect([await inView('start'), await inView('ask')]).toEqual([true, false]);

  await press(page, 'Test');
  await press(page, 'Start run');
  await nodeOf(page, 'ask').getByText('<i>Thinking</i>').waitFor();
  await untilLit('ask', 'Running');
  await expect.poll(() => inView('ask'), { timeout: 60_000 }).toBe(true);
  await untilLit('aside', 'Skipped');
  await nodeOf(page, 'passed').getByText('×3').waitFor();
  expect(await nodeOf(page, 'done').getByRole('img').count()).toBe(0);
  release();
  await untilLit('done', 'Completed');
  expect(await nodeOf(page, 'ask').getByText('Thinking').count()).toBe(0);
  const edges = await page.locator('.react-flow__edge').evaluateAll((all) => all.map((edge) => edge.ariaLabel));
  expect(edges).toHaveLength(10);
  expect(edges.filter((label) => !label.endsWith('(taken)'))).toEqual(['route to aside: Otherwise', 'aside to each']);

  await press(page, 'Close the run');
  await expect.poll(() => page.locator('.react-flow__node [data-status]').count(), { timeout: 60_000 }).toBe(0);

  await page.goto(`${pathOf(weft, workflow)}?node=step3`);
  expect([await inView('start'), await inView('step3')]).toEqual([false, true]);
});

test('dragging one of 200 nodes changes only it and its edges in the page', async ({ weft, open }) => {
  const nodes = Array.from({ length: 200 }, (_, index) => ({
    id: `n${index}`,
    type: index === 0 ? 'start' : 'assign',
    next: index === 0 ? Array.from({ length: 20 }, (_, row) => `n${row + 1}`) : index < 180 ? `n${index + 20}` : [],
  }));
  const workflow = await weft.create({ ...bare, nodes });
  const page = await open(weft, pathOf(weft, workflow));
  await press(page, 'Fit to view');
  await nodeOf(page, 'n110').click();
  await page.getByRole('toolbar', { name: 'Selection' }).waitFor();
  await nodeOf(page, 'n110').hover();
  await page.mouse.down();

  const touched = await page.evaluateHandle(() => {
    const ids = new Set();
    const observer = new MutationObserver((changes) => {
      for (const { target } of changes) ids.add(target.closest('.react-flow__node, .react-flow__edge')?.dataset.id);
    });
    observer.observe(document.querySelector('.react-flow__viewport'), {
      subtree: true,
      attributeFilter: ['style', 'd'],
    });
    return ids;
  });
  const { x, y } = await nodeOf(page, 'n110').boundingBox();
  await page.mouse.move(x + 80, y + 60, { steps: 20 });
  await page.mouse.up();

  await saved(workflow, (ir) => Object.keys(ir.layout ?? {}).length).toBe(200);
  const ids = await touched.evaluate((found) => [...found].filter(Boolean));
  expect(ids.toSorted()).toEqual(['n110', 'n110%next%n130', 'n90%next%n110']);
});
