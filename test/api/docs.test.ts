import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { approvalFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

const page = readFileSync(new URL('../../docs/api.md', import.meta.url), 'utf8');
const examples = [...page.matchAll(/```graphql\n(.*?)```/gs)].map(([, text]) => text);

test('the examples start a run, decide its approval and follow it to the end', async ({ weft }) => {
  const [start, inbox, decide, follow, ...untested] = examples;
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
