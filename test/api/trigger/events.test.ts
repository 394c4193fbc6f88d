import { expect } from 'vitest';
import { approvalFlow, chain } from '../../support/flows.js';
import { outcomeOf, readEvents } from '../../support/http-trigger.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { heartbeatMs: 250, subscriptions: 2, pageSize: 5 } });

const open = (client, run, after?) =>
  client.send(`/v1/runs/${run.id}/events`, { headers: after === undefined ? {} : { 'last-event-id': after } });
const waitingRun = async (weft) => (await weft.publish(approvalFlow())).start().untilWaiting();

test('a stream that is cut resumes with no event lost or repeated, and ends with the result', async ({
  server,
  weft,
}) => {
  const run = await waitingRun(weft);

  const before = await readEvents(await open(weft, run), 'STEP_WAITING');
  await server.untilListeners(run.id, 0);
  const resumed = await open(weft, run, before.at(-1).id);
  await run.approve();
  const events = [...before, ...(await readEvents(resumed))];

  expect(resumed.headers.get('content-type')).toBe('text/event-stream');
  expect(events).toMatchObject(
    (await run.events()).map((data) => ({ id: String(data.sequence), event: data.type, data })),
  );
  expect(events.at(-1).data.run).toMatchObject({ status: 'COMPLETED', output: { answer: 'yes' } });
  expect(await outcomeOf(open(weft, run, events.at(-1).id))).toBe('204');
  expect(await outcomeOf(open(weft, run, 'latest'))).toBe('400 BAD_REQUEST');
});

test('a quiet stream has heartbeats', async ({ weft }) => {
  const response = await open(weft, await waitingRun(weft), '1000');

  let text = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) if ((text += chunk).length >= 9) break;

  expect(text).toMatch(/^(:\n\n){3,}$/);
});

test('a revoked key loses its stream, and is told why', async ({ weft }) => {
  const viewer = await weft.as('viewer');
  const response = await open(viewer, await waitingRun(weft), '1000');

  await weft.mutate('apiKeyRevoke', { apiKeyId: viewer.keyId });

  expect(await readEvents(response)).toMatchObject([
    { event: 'error', data: { errors: [{ extensions: { code: 'UNAUTHENTICATED' } }] } },
  ]);
});

test('streams count against their credential for as long as they are open', async ({ weft }) => {
  const run = await waitingRun(weft);
  const viewer = await weft.as('viewer');
  const streams = [await open(viewer, run), await open(viewer, run)];

  expect(await outcomeOf(open(viewer, run))).toBe('429 LIMIT_EXCEEDED');
  await run.cancel();
  await Promise.all(streams.map((stream) => stream.text()));

  expect(await outcomeOf(open(viewer, run))).toBe('200');
});

test('events are read only as fast as they are taken, and a stalled reader is dropped', async ({ server, weft }) => {
  const nodes = Array.from({ length: 50 }, (_, index) => ({ id: `n${index}`, type: 'assign', set: { index } }));
  const run = await (await weft.publish(chain([...nodes, { id: 'done', type: 'end' }]))).start().untilFinished();
  const all = await run.events();
  await server.untilListeners(run.id, 0);
  // Far more than the buffers of a socket hold.
  await server.inspect(
    (tx) => tx.$executeRaw`UPDATE events SET node_id = repeat('n', 500000) WHERE run_id = ${run.id}`,
  );

  const stalled = await open(weft, run);
  await server.untilListeners(run.id, 0);

  let taken = 0;
  await stalled.body.pipeTo(new WritableStream({ write: (chunk) => void (taken += chunk.length) })).catch(() => {});
  expect(taken).toBeLessThan((all.length / 2) * 500_000);
  expect(await readEvents(await open(weft, run, String(all.length - 1)))).toMatchObject([{ event: 'RUN_FINISHED' }]);
});
