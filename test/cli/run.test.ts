import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { chain } from '../support/flows.js';
import { startModelServer } from '../support/model-server.js';
import { root, runWeft } from '../support/process.js';
import { createScratch } from '../support/scratch.js';
import { reply, startToolServer } from '../support/tool-server.js';

const refund = join(root, 'examples/order-refund.json');
const expense = join(root, 'examples/expense-approval.json');

test('a run reaches the private addresses in its capabilities file, and leaves nothing behind', async () => {
  const model = await startModelServer('high');
  const shop = await startToolServer({ '/orders/:id': { total: 45 }, '/refunds': { id: 'R-1' } });
  onTestFinished(() => Promise.all([model.close(), shop.close()]));
  const tools = [shop.tool('orderLookup', 'GET /orders/{orderId}'), shop.tool('refundIssue', 'POST /refunds')];
  const cwd = createScratch({ 'capabilities.json': { models: [model.model()], tools } });

  const { code, stdout, stderr } = await runWeft(
    ['run', refund, '--input', '{"orderId":"A-1"}', '--capabilities', 'capabilities.json'],
    { cwd, stdin: 'y\n', env: { DATABASE_URL: 'postgres://never-reached.invalid/weft' } },
  );

  expect(stderr).toMatch(/^completed +rate_risk \(.*10 tokens in, 5 out/m);
  expect(stderr).toMatch(/is false with .*"high".*\n +otherwise, so on to review/);
  expect(stderr).toContain('Refund order A-1?');
  expect(JSON.parse(stdout)).toEqual({ outcome: 'refunded', refundId: 'R-1' });
  expect(code).toBe(0);
  expect(readdirSync(cwd)).toEqual(['capabilities.json']);
});

test('a failed run exits with 1 and says why, here a redirect to an address that is not in the file', async () => {
  const elsewhere = await startToolServer({ '/': 'reached' });
  const tools = await startToolServer({ '/away': reply(302, '', { location: elsewhere.url }) });
  onTestFinished(() => Promise.all([elsewhere.close(), tools.close()]));
  const cwd = createScratch({
    'flow.json': chain([{ id: 'call', type: 'tool', toolName: 'away' }]),
    'tools.json': { tools: [tools.tool('away', 'GET /away')] },
  });

  const result = await runWeft(['run', 'flow.json', '--capabilities', 'tools.json'], { cwd });

  expect(result).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^failed +call[^]*EGRESS_DENIED[^]*hint: /m),
  });
  expect(elsewhere.calls).toEqual([]);
});

test('approvals are asked in turn, and an answer that does not fit is asked for again', async () => {
  const form = { amount: { type: 'number', required: true } };
  const flow = chain([
    { id: 'panel', type: 'human', assignees: { roles: 'finance' }, quorum: 2, excludeStarter: true },
    { id: 'first', type: 'human', form, outputMapping: { amount: '$.data.amount' } },
    { id: 'second', type: 'human', outputMapping: { why: '$.comment' }, next: [], rejectNext: 'declined' },
    { id: 'declined', type: 'end' },
  ]);
  const stdin = ['y', 'y', 'nearly', 'yes', '{amount}', '{"amount":"lots"}', '{"amount":12}', 'N too much'].join('\n');

  const { stdout, stderr } = await runWeft(['run', 'flow.json'], { cwd: createScratch({ 'flow.json': flow }), stdin });

  expect(stderr).toMatch(/amount.*lots/);
  expect(JSON.parse(stdout)).toEqual({ amount: 12, why: 'too much' });
});

test('an approval that nobody can answer fails the command, and never passes', async () => {
  const result = await runWeft(['run', expense, '--input', '{"items":[{"amount":80}]}']);

  expect(result).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^weft: Step "correct" waits for an approval, but standard input has ended.*\n$/m),
  });
});

test.each([
  ['input that is not JSON', [expense, '--input', '{items}'], /^weft: --input is not JSON/],
  ['an unknown input key', [expense, '--input', '{"items":[],"autoLimit":999}'], /^weft: .*autoLimit/],
  ['a tool that is neither registered nor mocked', [refund], /order-refund\.json:\d+:\d+: error CAPABILITY_UNKNOWN/],
])('%s is refused', async (_, args, message) => {
  expect(await runWeft(['run', ...args])).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

test('the documents of a capabilities file are indexed before the run starts', async () => {
  const search = {
    id: 'find',
    type: 'rag',
    knowledgeBase: 'docs',
    query: 'refund',
    outputMapping: { found: '$.text' },
  };
  const documents = [{ name: 'policy', text: 'Refunds take a week.' }];
  const cwd = createScratch({
    'flow.json': chain([search, { id: 'done', type: 'end' }]),
    'docs.json': { knowledgeBases: [{ name: 'docs', documents }] },
  });

  const { stdout } = await runWeft(['run', 'flow.json', '--capabilities', 'docs.json'], { cwd });

  expect(JSON.parse(stdout)).toEqual({ found: 'Refunds take a week.' });
});

test("the user's own file may run code", async () => {
  const work = { id: 'work', type: 'code', source: 'return 6 * 7', outputMapping: { answer: '$.result' } };
  const cwd = createScratch({ 'flow.json': chain([work, { id: 'done', type: 'end' }]) });

  const { code, stdout } = await runWeft(['run', 'flow.json'], { cwd });

  expect([code, JSON.parse(stdout)]).toEqual([0, { answer: 42 }]);
});
