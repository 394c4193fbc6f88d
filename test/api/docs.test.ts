import { spawn } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startTcpServer } from '../support/connections.js';
import { approvalFlow } from '../support/flows.js';
import { blocksOf } from '../support/manual.js';
import { root, watch } from '../support/process.js';
import { createScratch } from '../support/scratch.js';
import { test } from '../support/weft.js';

const [listIds, followRun] = blocksOf('docs/api.md', 'sh');

function type(command: string, env: object, cwd = root) {
  const typed = watch(spawn('sh', ['-c', `exec ${command}`], { cwd, env: { PATH: process.env.PATH, ...env } }));
  onTestFinished(() => typed.kill());
  return typed;
}

test('the first command lists the ids of workspaces and workflows', async ({ server, weft }) => {
  const { id } = await weft.publish(approvalFlow());

  const { stdout } = await type(listIds, { WEFT_URL: server.url, WEFT_API_KEY: weft.key }).exited;

  expect(JSON.parse(stdout).data.workspaces.nodes).toEqual([
    { id: weft.workspaceId, name: 'Main', workflows: { nodes: [{ id, key: 'approval' }] } },
  ]);
});

test('the examples start a run, decide its approval and follow it to the end', async ({ weft }) => {
  const [start, inbox, decide, follow, ...untested] = blocksOf('docs/api.md', 'graphql');
  const stateSchema = { orderId: { type: 'string', required: true } };
  const workflow = await weft.publish({ ...approvalFlow(), stateSchema });
  const [runner, approver] = [await weft.as('runner'), await weft.as('approver')];

  const { runStart } = await runner.query(start, { workflowId: workflow.id });
  await runner.run(runStart.run).untilWaiting();
  const { approvals } = await approver.query(inbox);
  const { approvalDecide } = await approver.query(decide, { approvalId: approvals.nodes[0].id });
  const events = await runner.subscribe(follow, { runId: runStart.run.id, after: 2 }).take();

  expect(approvalDecide.userErrors).toEqual([]);
  expect([events[0].sequence, events.at(-1).type]).toEqual([3, 'RUN_FINISHED']);
  expect(untested).toEqual([]);
});

test('the complete client prints each event once, though its connection is cut', async ({ server, weft }) => {
  const cwd = createScratch({ 'follow.mjs': blocksOf('docs/api.md', 'js')[0] });
  symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));
  const { port, sockets } = await startTcpServer((socket) => {
    const upstream = connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => socket.destroy());
    socket.on('close', () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();

  const client = type(followRun, { WEFT_URL: `http://127.0.0.1:${port}`, WEFT_API_KEY: weft.key, RUN: run.id }, cwd);
  await client.printed(/ review\n/);
  sockets[0].destroy();
  await run.approve();

  expect(await client.exited).toEqual({ code: 0, stdout: blocksOf('docs/api.md', 'text')[0], stderr: '' });
  expect(sockets).toHaveLength(2);
});
