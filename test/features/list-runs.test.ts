import { expect } from 'vitest';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

const LIST = `query ($id: ID!, $filter: RunFilter, $after: String) {
  workspace(id: $id) { runs(filter: $filter, first: 2, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } } }
}`;

async function listAll(weft, filter, after?: string): Promise<string[]> {
  const { nodes, pageInfo } = (await weft.query(LIST, { id: weft.workspaceId, filter, after })).workspace.runs;
  return [
    ...nodes.map(({ id }) => id),
    ...(pageInfo.hasNextPage ? await listAll(weft, filter, pageInfo.endCursor) : []),
  ];
}

test('each status finds its runs, alone or beside another', async ({ weft }) => {
  const asking = await weft.publish(approvalFlow());
  const dividing = chain([{ id: 'done', type: 'end', output: { share: { $expr: '1 / $.by' } } }], {
    stateSchema: { by: { type: 'number', required: true } },
  });
  const completed = await (await weft.publish(echoFlow())).start().untilFinished();
  const failed = await (await weft.publish(dividing)).start({ by: 0 }).untilFinished();
  const cancelled = await asking.start().untilWaiting();
  await cancelled.cancel();
  const waiting = await asking.start().untilWaiting();

  for (const [status, { id }] of Object.entries({ completed, failed, cancelled, waiting })) {
    expect(await listAll(weft, { status: [status.toUpperCase()] })).toEqual([id]);
  }
  expect(await listAll(weft, { status: ['COMPLETED', 'CANCELLED', 'WAITING'] })).toEqual(
    [waiting, cancelled, completed].map(({ id }) => id),
  );
  expect(await listAll(weft, { status: [] })).toEqual([]);
});

test('pages give each run once, also among runs of the same millisecond', async ({ weft, server }) => {
  const workflow = await weft.publish(echoFlow());
  const ids = [];
  for (let count = 0; count < 5; count++) ids.unshift((await workflow.start().untilFinished()).id);
  const createdAt = new Date('2020-01-01T00:00:00Z');
  await server.inspect((tx) => tx.run.updateMany({ where: { id: { in: ids.slice(1) } }, data: { createdAt } }));

  expect(await listAll(weft, {})).toEqual(ids);
  expect(await listAll(weft, { createdBefore: '2020-01-02T00:00:00Z' })).toEqual(ids.slice(1));
  await expect(listAll(weft, {}, ids[0])).rejects.toMatchObject({ code: 'INPUT_INVALID' });
});
