import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { consoleTestWith } from '../support/browser.js';
import { answer } from '../support/chat.js';
import { approvalFlow, chain } from '../support/flows.js';

const test = consoleTestWith({ limits: { uploadBytes: 10_000 } });

const HOSTILE = '<img src=x onerror=alert(1)>';
const hostileElements = (page) => page.locator('img[src=x], [onerror]').count();
const aFile = (name, text = 'Taxi, 42 euros') => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
const button = (within, name) => within.getByRole('button', { name, exact: true });
const pathOf = (weft, workflow, tab) => `/w/${weft.workspaceId}/workflows/${workflow.id}/${tab}`;
const runsOf = async (workflow) => (await workflow.read('runs { nodes { id input } }')).runs.nodes;

function gate() {
  let release;
  return { passed: new Promise((resolve) => (release = resolve)), release };
}

test('a run is started from a generated form, once, and its input is remembered', async ({ weft, open }) => {
  const line = { sku: { type: 'string', required: true }, count: { type: 'integer', minimum: 1, default: 1 } };
  const stateSchema = {
    reason: { type: 'string', required: true, description: 'What it was for.' },
    amount: { type: 'number' },
    urgent: { type: 'boolean', required: true },
    level: { type: 'string', enum: ['low', 'high'] },
    pin: { type: 'string', sensitive: true },
    toJSON: { type: 'string' },
    lines: { type: 'array', items: { type: 'object', properties: line } },
    receipts: { type: 'array', items: { type: 'file' } },
    address: { type: 'object', properties: { city: { type: 'string', required: true } } },
  };
  const workflow = await weft.publish(chain([{ id: 'done', type: 'end' }], { stateSchema }));
  const page = await open(await weft.member('runner'), pathOf(weft, workflow, 'runs'));
  await button(page, 'Run').click();
  const form = page.getByRole('form', { name: 'Run input' });

  await form.getByLabel('reason').fill('A trip\nto Lyon');
  await form.getByLabel('amount').fill('1,5');
  await form.getByText('Enter a number').waitFor();
  await form.getByLabel('amount').fill('1.50');
  await form.getByLabel('level').selectOption('high');
  await form.getByLabel('toJSON').fill('only a field');
  await form.getByLabel('pin', { exact: true }).fill('secret-pin');
  for (const [index, sku] of ['A', 'B'].entries()) {
    await button(form, 'Add to lines').click();
    await form.getByLabel('sku').nth(index).fill(sku);
  }
  await button(form, 'Remove lines 1').click();
  await form.getByLabel('receipts').setInputFiles(aFile('huge.txt', 'x'.repeat(20_000)));
  expect(await form.getByRole('alert').innerText()).toMatch(/limit|large/i);

  const uploading = gate();
  await page.route('/files', (route) => uploading.passed.then(() => route.continue()));
  await form.getByLabel('receipts').setInputFiles([aFile('one.txt'), aFile('two.txt')]);
  await button(form, 'Start run').click();
  expect(await form.getByLabel('receipts').evaluate((input) => input.validationMessage)).toContain('Wait for');
  await form.getByLabel('reason').fill('A trip to Lyon');
  uploading.release();
  for (const name of ['one', 'two']) await button(form, `Download ${name}.txt`).waitFor();

  await weft
    .workflow(workflow)
    .publish(chain([{ id: 'done', type: 'end' }], { stateSchema: { ...stateSchema, amount: { type: 'integer' } } }));
  await button(form, 'Start run').click();
  await expect.poll(() => form.getByLabel('amount').getAttribute('aria-invalid'), { timeout: 60_000 }).toBe('true');
  await form.getByLabel('amount').fill('2');
  await button(form, 'Start run').dblclick();
  await page.waitForURL(/\/runs\/run_/);

  const receipt = expect.objectContaining({ size: 14 });
  expect((await runsOf(workflow)).map(({ input }) => input)).toEqual([
    {
      reason: 'A trip to Lyon',
      amount: 2,
      urgent: false,
      level: 'high',
      pin: '[sensitive]',
      toJSON: 'only a field',
      lines: [{ sku: 'B', count: 1 }],
      receipts: [receipt, receipt],
    },
  ]);
  await page.goto(pathOf(weft, workflow, 'runs'));
  await button(page, 'Run').click();
  expect(await form.getByLabel('reason').inputValue()).toBe('A trip to Lyon');
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('secret-pin');
});

test('a chat streams, waits for an approval, fails, takes a mock and is deleted', async ({ weft, model, open }) => {
  const review = { id: 'review', type: 'human', title: 'Refund it?', next: [] };
  const route = {
    id: 'route',
    type: 'condition',
    branches: [{ when: "$.sys.message == 'Refund'", next: 'review' }],
    defaultNext: 'answer',
  };
  const stateSchema = { customer: { type: 'string', required: true, scope: 'conversation' } };
  const workflow = await weft.publish(chain([route, review, answer()], { stateSchema }));
  const rest = gate();
  model.script({ text: ['Hello <b>Ada</b>, ', rest.passed, 'how can I help?'] }, { status: 400, body: 'No.' });
  const page = await open(await weft.member('configurator'), pathOf(weft, workflow, 'chat'));
  const reply = (turn) => page.getByRole('group', { name: `Reply ${turn}` });
  async function say(text) {
    await page.getByRole('textbox', { name: 'Message' }).fill(text);
    await page.keyboard.press('Enter');
  }

  await page.getByLabel('customer').fill('Ada');
  await page.getByLabel('Attach files').setInputFiles(aFile('order.txt'));
  await button(page, 'Download order.txt').waitFor();
  await say('Hi');
  await reply(1).getByText('Hello <b>Ada</b>,').waitFor();
  await page.reload();
  await reply(1).getByText('Hello <b>Ada</b>,').waitFor();
  rest.release();
  await reply(1).getByText('Hello <b>Ada</b>, how can I help?', { exact: true }).waitFor();
  await page.getByLabel('customer').waitFor({ state: 'detached' });

  await say('Refund');
  await button(reply(2), 'Approve').waitFor();
  await button(reply(2), 'Approve').click();
  await reply(2).getByText('It said nothing').waitFor();
  await say('Again');
  await reply(3).getByText('This turn failed').waitFor();

  await page.getByRole('radiogroup', { name: 'Version that answers' }).getByText('Draft').click();
  await page.getByText('Mocks', { exact: true }).click();
  await button(page, 'Mock a node').click();
  await page.getByRole('menuitem', { name: 'answer' }).click();
  await page.getByRole('textbox', { name: 'Answer' }).fill('From the mock');
  await say('Once more');
  await reply(4).getByText('From the mock').waitFor();
  expect(model.requests).toHaveLength(2);
  const [last] = await runsOf(workflow);
  expect(await reply(4).getByRole('link', { name: 'View run' }).getAttribute('href')).toContain(last.id);

  const viewer = await open(await weft.member('viewer'), page.url());
  await viewer.getByText('but not send messages').waitFor();
  await button(viewer, 'Download order.txt').waitFor();
  expect(await viewer.getByRole('button', { name: /Send|Delete conversation/ }).count()).toBe(0);

  await button(page, 'Delete conversation').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.getByText('No conversations yet').waitFor();
  expect((await weft.query('{ conversations { nodes { id } } }')).conversations.nodes).toEqual([]);
});

test('an approver decides on a phone, is told when too late, and hands over', async ({ weft, server, open }) => {
  const [ada, bob] = [await weft.member('approver', { name: 'Ada' }), await weft.member('approver', { name: 'Bob' })];
  const review = {
    title: 'Pay {{ claim }}?',
    instructions: 'Check the receipt against the lines.',
    inputMapping: { receipt: '$.receipt', reference: 'R'.repeat(120), lines: [{ what: 'Taxi', euros: 42 }] },
    form: { amount: { type: 'number', required: true }, note: { type: 'string', default: '$.claim' } },
    assignees: { users: ada.email, roles: ['admin'] },
    dueInMs: 86_400_000,
  };
  const stateSchema = { claim: { type: 'string' }, receipt: { type: 'file' } };
  const workflow = await weft.publish({ ...approvalFlow(review), stateSchema });
  const body = new FormData();
  body.append('file', new File(['Taxi, 42 euros'], 'receipt.txt'));
  const headers = { authorization: `Bearer ${weft.key}` };
  const receipt = await (await fetch(`${server.url}/files`, { method: 'POST', headers, body })).json();
  const ask = (claim) => workflow.start({ claim, receipt }).untilWaiting();

  const phone = await open(ada, '/approvals', { viewport: { width: 375, height: 700 } });
  const choose = (claim) => phone.getByRole('link', { name: `Pay ${claim}?` }).click();
  const back = () => phone.getByRole('link', { name: 'Back to the list' }).click();
  await phone.getByText('Nothing waits for you').waitFor();
  const [first, second, third, fourth] = [await ask('one'), await ask('two'), await ask('three'), await ask('four')];
  await phone.getByRole('link', { name: `Pay four?` }).waitFor();
  expect(await phone.getByRole('radio', { name: 'All' }).count()).toBe(0);

  await choose('one');
  const [download] = await Promise.all([phone.waitForEvent('download'), button(phone, 'Download receipt.txt').click()]);
  expect(await readFile(await download.path(), 'utf8')).toBe('Taxi, 42 euros');
  expect(
    await phone.getByRole('article').evaluate((card) => card.getBoundingClientRect().left + card.scrollWidth),
  ).toBeLessThan(375);
  expect((await button(phone, 'Approve').boundingBox()).height).toBeGreaterThanOrEqual(44);
  expect(await phone.getByText(/Open the run|Reassign/).count()).toBe(0);
  expect(await phone.getByLabel('Note').inputValue()).toBe('one');
  await phone.getByLabel('Amount').fill('42');
  await button(phone, 'Approve').click();
  await phone.getByText('You approved this.').waitFor();
  await first.untilFinished();
  expect((await first.step('review')).output.data).toEqual({ amount: 42, note: 'one' });

  await back();
  await choose('two');
  await phone.getByLabel('Comment').fill('A long thought');
  await second.reject();
  await phone.getByText('Your answer was not recorded').waitFor();
  expect(await phone.getByLabel('Comment').inputValue()).toBe('A long thought');
  expect(await button(phone, 'Approve').count()).toBe(0);

  await back();
  await choose('three');
  await phone.getByLabel('Comment').fill('No receipt');
  await button(phone, 'Reject').click();
  expect(await third.output()).toEqual({ declined: 'No receipt' });

  await back();
  await choose('four');
  await button(phone, 'Hand over').click();
  await phone.getByRole('dialog').getByLabel('Email').fill(bob.email);
  await button(phone.getByRole('dialog'), 'Hand over').click();
  await phone.getByText(/You handed this over|now with someone else/).waitFor();

  const desk = await open(await weft.member('admin'), '/approvals?view=all&status=open');
  const count = desk.getByRole('link', { name: 'Approvals', exact: true }).getByText('1');
  await count.waitFor();
  await desk.getByRole('link', { name: 'Pay four?' }).click();
  await desk.getByRole('link', { name: 'Open the run' }).waitFor();
  expect(await desk.getByRole('list', { name: 'Approvals' }).getByRole('link').count()).toBe(1);
  await button(desk, 'Reassign').click();
  await desk.getByRole('dialog').getByRole('combobox', { name: 'Roles' }).press('Backspace');
  await desk.getByRole('dialog').getByText('Only those named').click();
  await button(desk.getByRole('dialog'), 'Reassign').click();
  await desk.getByText('This is for others to decide.').waitFor();
  await count.waitFor({ state: 'detached' });
  const [{ assignees }] = (await fourth.read('pendingApprovals { assignees { roles users { name } } }'))
    .pendingApprovals;
  expect(assignees).toEqual({ roles: [], users: [{ name: 'Bob' }] });
});

test('the editor runs a draft and chats with one, and hostile text stays text', async ({ weft, model, open }) => {
  const review = { id: 'review', type: 'human', title: 'Send {{ said }}?', next: [] };
  const workflow = await weft.publish(chain([{ id: 'done', type: 'end' }]));
  const stateSchema = { topic: { type: 'string', required: true } };
  await workflow.save(chain([{ id: 'done', type: 'end', output: { about: '$.topic' } }], { stateSchema }));
  const editor = `/w/${weft.workspaceId}/workflows/${workflow.id}?panel=test`;
  const page = await open(weft, editor);
  const trace = page.getByRole('region', { name: 'Trace' });

  await page.getByRole('form', { name: 'Run input' }).getByLabel('topic').fill('Looms');
  await button(page, 'Start run').click();
  await trace.getByText('"about": "Looms"').waitFor();

  await workflow.save(chain([answer({ outputMapping: { said: '$.output' } }), review]));
  model.script(HOSTILE);
  await page.goto(editor);
  await page.getByRole('textbox', { name: 'Message' }).fill('Hi');
  await page.keyboard.press('Enter');
  const reply = page.getByRole('group', { name: 'Reply 1' });
  await reply.getByRole('heading', { name: `Send ${HOSTILE}?` }).waitFor();
  await reply.getByText(HOSTILE, { exact: true }).waitFor();
  expect(await hostileElements(page)).toBe(0);

  await page.getByLabel('Trace', { exact: true }).getByLabel('Comment').waitFor({ state: 'attached' });
  await reply.getByLabel('Comment').fill('Typed in the chat');
  await page.getByRole('tab', { name: 'Trace' }).click();
  expect(await trace.getByLabel('Comment').inputValue()).toBe('Typed in the chat');
  await trace.getByRole('button', { name: /^answer / }).click();
  await trace.getByRole('group', { name: 'Step answer' }).getByText(`"output": "${HOSTILE}"`).waitFor();
  expect(await hostileElements(page)).toBe(0);
});
