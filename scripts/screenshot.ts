// Takes the README's picture: the demo's refund example, in a run that waits at its approval. The model is scripted.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '../test/support/client.js';
import { readDemo } from '../test/support/demo.js';
import { startModelServer } from '../test/support/model-server.js';
import { root, startWeft } from '../test/support/process.js';
import { launchChromium } from '../test/support/tabs.js';
import { workflowHandle } from '../test/support/workflow-handle.js';

/** In one row, as the automatic layout has them, the nodes would be too small to read. */
const layout = {
  start: { x: 0, y: 0 },
  load_order: { x: 290, y: 0 },
  rate_risk: { x: 560, y: 0 },
  route: { x: 0, y: 150 },
  pay: { x: 290, y: 190 },
  refunded: { x: 560, y: 190 },
  review: { x: 0, y: 350 },
  declined: { x: 290, y: 414 },
};

const dataDir = mkdtempSync(join(tmpdir(), 'weft-screenshot-'));
const model = await startModelServer('low');
const env = {
  WEFT_DATA_DIR: dataDir,
  OPENAI_API_KEY: 'none',
  OPENAI_BASE_URL: model.baseUrl,
  OPENAI_MODEL: 'scripted',
};
const server = await startWeft(['serve', '--demo'], { env });
const browser = await launchChromium();
try {
  const demo = await readDemo(server, browser);
  const { page } = await demo.signIn('admin');
  const address = await page.getByRole('link', { name: 'Order refund' }).getAttribute('href');
  const workflow = workflowHandle(createClient(server, demo.key), address.split('/').at(-1));
  await workflow.save({ ...(await workflow.read()).draft.ir, layout });

  await page.goto(`${address}?panel=test`);
  await page.getByLabel('orderId').fill('A-1002');
  await page.getByRole('button', { name: 'Start run' }).click();
  await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
  await page.getByRole('button', { name: /^rate_risk / }).click();
  await page.getByRole('tab', { name: 'State' }).click();
  await page.getByRole('group', { name: 'riskLevel' }).waitFor();
  await page.getByRole('button', { name: /^route / }).click();
  await page.getByText('Not taken').waitFor();
  // A click on the bare canvas ends the selection, and leaves the steps open.
  await page.getByRole('region', { name: 'Canvas' }).click({ position: { x: 20, y: 20 } });
  await page.getByRole('heading', { name: 'Steps' }).evaluate((heading) => heading.scrollIntoView());
  await page.mouse.move(0, 0);
  await page.screenshot({ path: `${root}docs/images/console.png`, animations: 'disabled' });
} finally {
  await Promise.all([browser.close(), server.kill(), model.close()]);
  rmSync(dataDir, { recursive: true });
}
