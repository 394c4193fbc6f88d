import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { calling, exportOf, saying } from '../support/bundles.js';
import { blocksOf } from '../support/manual.js';
import { runWeft } from '../support/process.js';
import { createScratch } from '../support/scratch.js';
import { reply } from '../support/tool-server.js';
import { test } from '../support/weft.js';

const [exporting, previewing, importing, pushing] = blocksOf('docs/moving.md', 'sh').join('').trim().split('\n');
const asking = { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hi', next: [] };

const terminal =
  (url: string, key: string, cwd: string) =>
  (command: string, env = {}) =>
    runWeft(command.split(' ').slice(1), { cwd, env: { WEFT_URL: url, WEFT_API_KEY: key, ...env } });

test('the commands of the manual move a workflow to another tenant', async ({ server, weft, stranger, model }) => {
  await weft.publish({ id: 'rate_risk', name: 'Risk', nodes: [{ id: 'start', type: 'start', next: 'ask' }, asking] });
  const refund = await weft.publish(calling('order_refund', { risk: { workflow: 'rate_risk' } }));
  await stranger.createWorkspace('Support');
  await stranger.registerModel(model.model('fast'));
  const cwd = createScratch();
  const there = terminal(`${server.url}/`, stranger.key, cwd);

  expect(await terminal(server.url, weft.key, cwd)(exporting)).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(readFileSync(join(cwd, 'refund.yaml'), 'utf8')).toBe(await exportOf(weft, refund, { syntax: 'YAML' }));

  const preview = await there(previewing);
  expect(preview.code).toBe(1);
  expect(preview.stdout).toContain(blocksOf('docs/moving.md', 'text')[0]);

  expect(await there(importing)).toMatchObject({
    code: 0,
    stdout: 'created       workflow order_refund\ncreated       workflow rate_risk 1.0.0\n',
  });
  const again = await there('weft export order_refund --yaml', { WEFT_WORKSPACE: 'Support' });
  expect(again.stdout).toBe(readFileSync(join(cwd, 'refund.yaml'), 'utf8').replace(/\bdefault$/gm, 'fast'));
  expect((await there('weft export order_refund')).stderr).toMatch(/Name a workspace.*"Support", "Main"/);
});

test('a push publishes each change once, and fails on a mistake with its line and column', async ({ server, weft }) => {
  const cwd = createScratch({ 'refund.yaml': stringify(saying('refund', 'one')) });
  const run = terminal(`${server.url}/graphql`, (await weft.as('configurator')).key, cwd);

  expect(await run(`${pushing} --version 2.0.0`)).toMatchObject({
    code: 0,
    stdout: 'created       workflow refund\npublished     workflow refund 2.0.0\n',
  });
  expect(await run(pushing)).toMatchObject({
    code: 0,
    stdout: 'unchanged     workflow refund\nalready live  workflow refund 2.0.0\n',
  });

  const workflow = saying('refund', 'two');
  workflow.nodes[0].next = 'dnoe';
  writeFileSync(join(cwd, 'refund.yaml'), stringify({ bundleVersion: 1, workflow }));
  expect(await run(pushing)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^replaced .*\nrefund.yaml:6:7: error EDGE_TARGET_UNKNOWN/),
    stderr: expect.stringContaining('is not published'),
  });
});

test('a file in another encoding is refused, not pushed with its letters lost', async ({ server, weft }) => {
  const cwd = createScratch();
  writeFileSync(join(cwd, 'refund.yaml'), stringify(saying('refund', 'Café')), 'latin1');

  expect(await terminal(server.url, weft.key, cwd)(pushing)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not in UTF-8'),
  });
});

test('a server that cannot be asked exits with 2, and a wrong key with 1', async ({ server, tools }) => {
  tools.route('/graphql', reply(307, '', { location: `${tools.url}/elsewhere` }));
  const cwd = createScratch();

  expect(await terminal(tools.url, 'weft_key', cwd)('weft export refund')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('status 307'),
  });
  expect(tools.calls).toHaveLength(1);
  expect(await terminal(server.url, 'weft_key', cwd)('weft export refund')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('does not accept WEFT_API_KEY'),
  });
});
