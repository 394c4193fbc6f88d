import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { members } from '../../access/operations/rows.js';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { outcomeOf, postRun } from '../../support/http-trigger.js';
import { blocksOf, shownJson } from '../../support/manual.js';
import { createSchedule } from '../../support/schedules.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { requestBytes: 100_000 } });

const runsOf = async (workflow) => (await workflow.read('runs { nodes { id } }')).runs.nodes;

/** A workflow `flow` that calls a tool, which answers once it is let. */
async function publishHeld(weft, tools) {
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  tools.route('/slow', () => answered);
  await weft.registerTool(tools.tool('slow', 'POST /slow'));
  const call = { id: 'call', type: 'tool', toolName: 'slow', outputMapping: { got: '$.result' } };
  const workflow = await weft.publish(chain([call, { id: 'done', type: 'end', output: { got: '$.got' } }]));
  return { workflow, answer };
}

test("the manual's commands start a run, read it and follow it", async ({ server, weft }) => {
  const [start, startAtOnce, read, follow, ...untested] = blocksOf('docs/triggers.md', 'sh');
  await weft.publish(JSON.parse(readFileSync('examples/expense-approval.json', 'utf8')));
  const env = {
    PATH: process.env.PATH,
    WEFT: server.url,
    KEY: (await weft.as('runner')).key,
    WORKSPACE: weft.workspaceId,
  };
  const paste = async (command, RUN?) =>
    (await promisify(execFile)('sh', ['-c', command], { env: { ...env, RUN } })).stdout;
  const shown = shownJson(blocksOf('docs/triggers.md', 'json')[0]);

  expect(JSON.parse(await paste(start))).toEqual(shown);
  const { id, status } = JSON.parse(await paste(startAtOnce));
  expect(status).toBe('QUEUED');
  expect(JSON.parse(await paste(read, id))).toMatchObject({ id, output: { total: 60 } });
  expect(JSON.parse(await paste(startAtOnce))).toMatchObject({ id, status: 'COMPLETED' });
  expect(await paste(follow, id)).toMatch(/^:\n\nid: 3\n.*event: RUN_FINISHED\ndata: [^\n]*"total":60[^\n]*\n\n$/s);
  expect(untested).toEqual([]);
});

test('a body is JSON whatever its content type, and may be left out', async ({ weft }) => {
  const key = `a/b ${'é'.repeat(200)}`;
  await weft.publish(echoFlow({ id: key }));
  const body = Buffer.from('{"value": {"__proto__": "é & ü=1"}}');

  for (const type of [undefined, 'application/json', 'text/plain', 'application/x-www-form-urlencoded']) {
    const response = await postRun(weft, weft, key, { body, headers: type && { 'content-type': type } });
    expect([response.status, JSON.stringify((await response.json()).output)]).toEqual([
      200,
      '{"value":{"__proto__":"é & ü=1"}}',
    ]);
  }
  expect(await outcomeOf(postRun(weft, weft, key))).toBe('200');
  expect(await outcomeOf(postRun(weft, weft, key, { headers: { 'content-type': 'application/json' } }))).toBe('200');
});

test('a run that outlasts the wait is a 202, and its Location gives the result', async ({ weft, tools }) => {
  const { answer } = await publishHeld(weft, tools);

  const accepted = await postRun(weft, weft, 'flow', { query: '?waitMs=20' });
  const location = accepted.headers.get('location');
  expect([accepted.status, location]).toEqual([202, `/v1/runs/${(await accepted.json()).id}`]);
  expect(await outcomeOf(weft.send(location))).toBe('202');
  const finished = weft.send(`${location}?waitMs=60000`);
  answer(5);

  expect(await (await finished).json()).toMatchObject({ status: 'COMPLETED', output: { got: 5 } });
});

test('a run that waits for a person is a 202 at once, and one that fails a 200 with its error', async ({ weft }) => {
  await weft.publish(approvalFlow());
  await weft.publish(chain([{ id: 'no', type: 'end', failWith: 'Out of stock' }]));

  const waiting = await postRun(weft, weft, 'approval', { query: '?waitMs=600000' });
  const failed = await postRun(weft, weft, 'flow');

  expect([waiting.status, failed.status]).toEqual([202, 200]);
  expect(await waiting.json()).toMatchObject({ status: 'WAITING', pendingApprovals: [{ nodeId: 'review' }] });
  expect(await failed.json()).toMatchObject({
    status: 'FAILED',
    error: { code: 'WORKFLOW_FAILED', message: 'Out of stock', nodeId: 'no' },
  });
});

test('a caller that goes away leaves the run to complete, and nothing listening', async ({ server, weft, tools }) => {
  const { workflow, answer } = await publishHeld(weft, tools);
  const unwatched = await workflow.start();
  await tools.untilCall('/slow');
  const ofWorker = server.listenersOf(unwatched.id);
  const caller = new AbortController();
  const request = postRun(weft, weft, 'flow', { signal: caller.signal });
  await tools.untilCall('/slow', 2);
  const [run] = await runsOf(workflow);
  await server.untilListeners(run.id, ofWorker + 1);

  caller.abort();
  await expect(request).rejects.toThrow(/abort/);
  await server.untilListeners(run.id, ofWorker);
  answer(1);

  expect(await weft.run(run).output()).toEqual({ got: 1 });
});

test('requests under one Idempotency-Key are one run, and another request under it is refused', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  const send = (body) => postRun(weft, weft, 'echo', { body, headers: { 'idempotency-key': 'once' } });

  const answers = await Promise.all([1, 2, 3].map(async () => (await send('{"value": 1}')).json()));

  expect(answers).toMatchObject([answers[0], answers[0], { id: answers[0].id, output: { value: 1 } }]);
  expect(await outcomeOf(send('{"value": 2}'))).toBe('409 IDEMPOTENCY_CONFLICT');
  expect(await runsOf(workflow)).toHaveLength(1);
});

test('a bad request is told why, and starts nothing', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  await weft.create(approvalFlow());

  for (const [expected, options, key = 'echo'] of [
    ['400 BAD_REQUEST', { body: 'value=1' }],
    ['400 BAD_REQUEST', { body: Buffer.from('{"value": "\xff"}', 'latin1') }],
    ['400 BAD_REQUEST', { query: '?wait=1' }],
    ['400 BAD_REQUEST', { query: '?waitMs=-1' }],
    ['400 BAD_REQUEST', { query: '?waitMs=9999999999' }],
    ['400 BAD_REQUEST', { query: '?version=1&version=2' }],
    ['404 NOT_FOUND', { query: '?version=9.9.9' }],
    ['404 NOT_FOUND', {}, 'ec\0ho'],
    ['409 NOT_PUBLISHED', {}, 'approval'],
    ['413 LIMIT_EXCEEDED', { body: JSON.stringify({ value: 'x'.repeat(100_000) }) }],
    ['413 LIMIT_EXCEEDED', { body: `{"value": ${'['.repeat(40_000)}${']'.repeat(40_000)}}` }],
    ['422 INPUT_INVALID', { body: '[]' }],
    ['422 INPUT_INVALID', { body: '{"value": 1e999}' }],
    ['422 INPUT_INVALID', { headers: { 'idempotency-key': 'k'.repeat(256) } }],
  ]) {
    const request = JSON.stringify([key, options]).slice(0, 80);
    expect([request, await outcomeOf(postRun(weft, weft, key, options))]).toEqual([request, expected]);
  }
  const rounded = await postRun(weft, weft, 'echo', { body: '{"value": {"id": 9007199254740993}}' });

  expect(await rounded.json()).toEqual({
    errors: [
      {
        message: expect.stringContaining('too large'),
        path: ['input.value.id'],
        extensions: { code: 'INPUT_INVALID' },
      },
    ],
  });
  expect(await runsOf(workflow)).toEqual([]);
});

test('each route is for the roles of its operation, and a start is audited', async ({ server, weft }) => {
  const run = await (await weft.publish(echoFlow())).start().untilFinished();
  const outcomes = {};
  const starters = [];
  for (const role of members) {
    const caller = await weft.as(role);
    const requests = [
      postRun(caller, weft, 'echo'),
      ...['', '/events'].map((end) => caller.send(`/v1/runs/${run.id}${end}`)),
    ];
    outcomes[role] = (await Promise.all(requests.map(outcomeOf))).map((outcome) => outcome.slice(0, 3)).join(' ');
    if (outcomes[role].startsWith('200')) starters.push(caller.keyId);
  }

  expect(outcomes).toEqual({
    admin: '200 200 200',
    developer: '200 200 200',
    configurator: '200 200 200',
    viewer: '403 200 200',
    runner: '200 404 404',
    approver: '403 403 403',
  });
  const where = { tenantId: weft.tenantId, action: 'run.started', targetId: { not: run.id } };
  const entries = await server.inspect((tx) => tx.auditEntry.findMany({ where, orderBy: { id: 'asc' } }));
  expect(entries.map(({ actorId }) => actorId)).toEqual(starters);
});

test('outsiders get the answer of a made-up id, and callers without a key a 401', async ({ weft, stranger }) => {
  const workflow = await weft.publish(echoFlow());
  const run = await workflow.start();
  const madeUp = (id) => id.replace(/.{8}$/, '00000000');
  const tryAll = (caller, workspaceId, runId) =>
    Promise.all(
      [
        postRun(caller, { workspaceId }, 'echo'),
        caller.send(`/v1/runs/${runId}`),
        caller.send(`/v1/runs/${runId}/events`),
      ].map(async (answer) => `${(await answer).status} ${await (await answer).text()}`),
    );
  const neighbour = await weft.as('admin', { workspaceId: await weft.createWorkspace() });

  for (const [caller, status] of [
    [stranger, 404],
    [neighbour, 404],
    [weft.operator, 403],
    [weft.withKey(), 401],
    [weft.withKey('weft_made-up'), 401],
  ]) {
    const answers = await tryAll(caller, weft.workspaceId, run.id);
    expect(answers.map((answer) => Number.parseInt(answer))).toEqual([status, status, status]);
    expect(answers).toEqual(await tryAll(caller, madeUp(weft.workspaceId), madeUp(run.id)));
  }
  expect(await runsOf(workflow)).toHaveLength(1);
});

test('an output is the one that GraphQL shows, and a suspended tenant can only read', async ({ weft }) => {
  await weft.publish(echoFlow({ stateSchema: { value: { type: 'string', sensitive: true } } }));
  const run = await (await postRun(weft, weft, 'echo', { body: '{"value": "a private matter"}' })).json();
  expect(run.output).toEqual(await weft.run(run).output());

  await weft.operator.mutate('tenantSuspend', { tenantId: weft.tenantId });

  expect(await outcomeOf(postRun(weft, weft, 'echo'))).toBe('403 TENANT_SUSPENDED');
  expect(await outcomeOf(weft.send(`/v1/runs/${run.id}`))).toBe('200');
});

test('a full queue refuses requests and ticks, and a stopping server answers who waits', async ({ launch }) => {
  const { server, weft } = await launch({ worker: false, limits: { queuedRuns: 1 } });
  const workflow = await weft.publish(echoFlow());
  const schedule = await createSchedule(weft, workflow);
  const changes = weft.subscribe(`subscription { workspaceRuns(workspaceId: "${weft.workspaceId}") { id } }`);
  await server.untilListeners(weft.workspaceId, 1);
  const held = outcomeOf(postRun(weft, weft, 'echo', { query: '?waitMs=600000' }));
  const [{ id }] = await changes.take(1);
  await changes.return();
  const stream = await weft.send(`/v1/runs/${id}/events`);

  expect(await outcomeOf(postRun(weft, weft, 'echo'))).toBe('429 LIMIT_EXCEEDED');
  server.advanceClock(3_600_000);
  await server.runChore('schedules');
  expect((await schedule.read()).lastTick).toMatchObject({ outcome: 'REFUSED', code: 'LIMIT_EXCEEDED' });

  await server.restart();
  expect([await held, await stream.text()]).toEqual(['202', ':\n\n']);
});
