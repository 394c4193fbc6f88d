/** How the editor keeps up with a workflow of 200 nodes, all in view, in headless Chromium without a GPU. */
import { launchChromium, openTab } from '../test/support/tabs.js';
import { startServer } from '../test/support/server.js';
import { createTenant } from '../test/support/tenant.js';

const [NODES, ROWS, OPENINGS, MOVES] = [200, 18, 5, 200];
const TYPED = 'the quick brown fox jumps over the lazy dog, and then it does so again';

const ids = Array.from({ length: NODES - 2 }, (_, index) => `n${index}`);
const steps = ids.map((id, index) => ({
  id,
  type: 'assign',
  set: { [id]: { $expr: `$.${ids[index - ROWS] ?? 'amount'} + 1` } },
  next: ids[index + ROWS] ?? 'done',
}));
const nodes = [{ id: 'start', type: 'start', next: ids.slice(0, ROWS) }, ...steps, { id: 'done', type: 'end' }];
const ir = { id: 'bench', name: 'Bench', stateSchema: { amount: { type: 'number', required: true } }, nodes };

function rowOf(what: string, times: number[]) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number) => Number(sorted[Math.ceil(sorted.length * share) - 1].toFixed(1));
  return { what, samples: times.length, 'p50 (ms)': at(0.5), 'p95 (ms)': at(0.95) };
}

/** From asking for the page until the frame after the one that has every node. */
async function timeOpening(page, path: string): Promise<number> {
  await page.goto(path, { waitUntil: 'commit' });
  return page.evaluate(async (count) => {
    do await new Promise(requestAnimationFrame);
    while (document.querySelectorAll('.react-flow__node').length < count);
    await new Promise(requestAnimationFrame);
    return performance.now();
  }, NODES);
}

/** The times between frames while the pointer drags from this point, which has to move `moved`. */
async function timeDrag(page, { x, y }, moved): Promise<number[]> {
  const before = await moved.boundingBox();
  await page.mouse.move(x, y);
  await page.mouse.down();
  const frames = page.evaluate(async () => {
    const times: number[] = [];
    const letGo = new AbortController();
    addEventListener('pointerup', () => letGo.abort(), { capture: true, once: true });
    while (!letGo.signal.aborted) times.push(await new Promise(requestAnimationFrame));
    return times.slice(1).map((time, index) => time - times[index]);
  });
  await page.mouse.move(x + MOVES, y + MOVES / 4, { steps: MOVES });
  await page.mouse.up();
  if ((await moved.boundingBox()).x < before.x + MOVES / 2) throw new Error('The drag moved nothing.');
  return frames;
}

/** From each key going down until a task that follows the next frame. */
async function timeTyping(page, input): Promise<number[]> {
  const times = await input.evaluateHandle((element) => {
    const found: number[] = [];
    element.addEventListener('keydown', ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => found.push(performance.now() - timeStamp))),
    );
    return found;
  });
  await input.pressSequentially(TYPED, { delay: 100 });
  await page.getByRole('group', { name: TYPED }).waitFor();
  return times.jsonValue();
}

const [server, browser] = [await startServer(), await launchChromium()];
try {
  const weft = await createTenant(server);
  const path = `/w/${weft.workspaceId}/workflows/${(await weft.create(ir)).id}?node=n100`;
  const openings: number[] = [];
  let page;
  for (let count = 0; count < OPENINGS; count++) {
    await page?.context().close();
    ({ page } = await openTab(browser, server.url, { key: weft.key }));
    openings.push(await timeOpening(page, path));
  }

  await page.getByRole('button', { name: 'Fit to view' }).click();
  const node = page.locator('.react-flow__node[data-id="n100"]');
  await node.hover();
  const [card, stage] = [await node.boundingBox(), await page.getByRole('region', { name: 'Canvas' }).boundingBox()];
  const typing = await timeTyping(
    page,
    page.getByRole('region', { name: 'Inspector' }).getByLabel('Name', { exact: true }),
  );
  console.table([
    rowOf('Opening, with an empty cache', openings),
    rowOf('From a keystroke to the next paint', typing),
    rowOf(
      'A frame while dragging a node',
      await timeDrag(page, { x: card.x + card.width / 2, y: card.y + card.height / 2 }, node),
    ),
    rowOf('A frame while panning', await timeDrag(page, { x: stage.x + 10, y: stage.y + 10 }, node)),
  ]);
} finally {
  await browser.close();
  await server.close();
}
