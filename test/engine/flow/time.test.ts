import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { hang, reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';
import { call, end, flow, human, loop, serve, set, start, statusesOf } from './nodes.js';

const HOUR_MS = 3_600_000;
const pause = (keys, next = 'done') => ({ id: 'pause', type: 'wait', next, ...keys });
const typesOf = async (run) => (await run.events()).map(({ type }) => type);

describe('wait', () => {
  const timed = (keys) =>
    flow(
      [
        start('before'),
        set('before', { from: '$.sys.now' }, 'pause'),
        pause(keys),
        end('done', { from: '$.from', to: '$.sys.now' }),
      ],
      { value: { type: 'any' } },
    );
  const waited = ({ from, to }) => Date.parse(to) - Date.parse(from);

  test('a short one lasts its duration without parking the run', async ({ weft }) => {
    const run = await (await weft.publish(timed({ durationMs: '$.value' }))).start({ value: 150 });

    expect(waited(await run.output())).toBeGreaterThanOrEqual(150);
    expect(await typesOf(run)).not.toContain('RUN_WAITING');
  });

  test('a long one parks the run, and ends after a restart', async ({ launch }) => {
    const { server, weft } = await launch();
    const run = await (await weft.publish(timed({ durationMs: 2500 }))).start();
    await run.untilEvent('RUN_WAITING');

    await server.restart();

    expect(waited(await run.output())).toBeGreaterThanOrEqual(2500);
    expect(await run.step('pause')).toMatchObject({ status: 'COMPLETED', attempts: 1 });
  });

  test('`until` waits for a time to come, not for one that has passed, and refuses what is no time', async ({
    weft,
  }) => {
    const workflow = await weft.publish(timed({ until: '$.value' }));
    const soon = Date.now() + 400;

    const { to } = await workflow.start({ value: new Date(soon).toISOString() }).output();
    expect(Date.parse(to)).toBeGreaterThanOrEqual(soon);
    expect(await workflow.start({ value: '2001-01-01' }).error()).toBeNull();
    expect(await workflow.start({ value: 'soon' }).error()).toMatchObject({ code: 'TYPE_MISMATCH', nodeId: 'pause' });
  });

  test('an approval that beats it to a `first` join ends it', async ({ weft }) => {
    const nodes = [
      start(['pause', 'ask']),
      pause({ until: '9999-12-31' }),
      human('ask', 'done'),
      end('done', {}, { join: 'first' }),
    ];
    const run = await (await weft.publish(flow(nodes))).start().untilWaiting();

    await run.approve();

    await run.output();
    expect((await statusesOf(run)).pause).toEqual(['TERMINATED']);
  });
});

describe('timeouts', () => {
  test('each attempt is aborted in turn, and then the error edge is taken', async ({ weft, tools }) => {
    await serve(weft, tools, { slow: hang }, 'GET');
    const errorMapping = { code: '$.code', attempts: '$.attempts' };
    const slow = call('slow', [], { timeoutMs: 400, retry: { backoffMs: 1 }, errorNext: 'done', errorMapping });

    const output = await (await weft.publish(flow([start('slow'), slow, end()]))).start().output();

    expect(output).toEqual({ code: 'TIMEOUT', attempts: 2 });
    expect(await Promise.all(tools.calls.map(({ aborted }) => aborted))).toHaveLength(2);
  });

  test("a model's counts from its last token", async ({ weft, model }) => {
    const ask = {
      id: 'ask',
      type: 'llm',
      model: 'default',
      promptTemplate: 'Hi',
      timeoutMs: 700,
      retry: { maxAttempts: 1 },
    };
    const workflow = await weft.publish(
      flow([start('ask'), { ...ask, outputMapping: { said: '$.text' }, next: 'done' }, end()]),
    );
    model.script(() => ({ text: [1, 2, 3, 4, 5].flatMap((n) => [delay(n * 200), `${n}`]) }), { text: ['1', hang()] });

    expect(await workflow.start().output()).toEqual({ said: '12345' });
    expect(await workflow.start().error()).toMatchObject({ code: 'TIMEOUT' });
    await model.requests[1].aborted;
  });

  test('an approval that times out never passes', async ({ weft }) => {
    const run = await (
      await weft.publish(flow([start('ask'), human('ask', 'done', { timeoutMs: 50 }), end()]))
    ).start();

    expect(await run.error()).toMatchObject({ code: 'TIMEOUT', nodeId: 'ask' });
  });
});

describe('retries', () => {
  /** Gives the answers in turn, and then `ok`. */
  async function send(weft, tools, keys, answers) {
    const times = [];
    await serve(weft, tools, { send: () => answers[times.push(Date.now()) - 1] ?? 'ok' });
    const node = call('send', 'done', { inputMapping: { at: '$.sys.now' }, ...keys });
    const run = await (await weft.publish(flow([start('send'), node, end()]))).start();
    return { run, gaps: () => times.slice(1).map((time, index) => time - times[index]) };
  }

  test('the backoff doubles, and every attempt sends the same request under the same key', async ({ weft, tools }) => {
    const { run, gaps } = await send(weft, tools, { retry: { maxAttempts: 3, backoffMs: 150 } }, [
      reply(503),
      reply(500),
    ]);

    await run.output();

    expect(gaps()[0]).toBeGreaterThanOrEqual(150);
    expect(gaps()[1]).toBeGreaterThanOrEqual(300);
    expect(new Set(tools.calls.map(({ text, headers }) => text + headers['idempotency-key'])).size).toBe(1);
    expect(await run.step('send')).toMatchObject({ status: 'COMPLETED', attempts: 3, error: null });
    expect((await typesOf(run)).filter((type) => type === 'STEP_RETRYING')).toHaveLength(2);
  });

  test('Retry-After outlasts the backoff, and the run is parked meanwhile', async ({ weft, tools }) => {
    const keys = { idempotent: true, retry: { backoffMs: 1 } };
    const { run, gaps } = await send(weft, tools, keys, [reply(429, '', { 'retry-after': '2' })]);

    expect(await typesOf(run)).toContain('RUN_WAITING');
    expect(await run.status()).toBe('COMPLETED');
    expect(gaps()[0]).toBeGreaterThanOrEqual(2000);
  });

  test.for([
    [{}, 503, 1],
    [{ idempotent: true }, 503, 2],
    [{ retry: { maxAttempts: 3 } }, 503, 3],
    [{ retry: { maxAttempts: 3 } }, 409, 1],
    [{ retry: { maxAttempts: 3, on: [409] } }, 409, 3],
    [{ retry: { maxAttempts: 3, on: [409] } }, 503, 1],
    [{ retry: { maxAttempts: 3, on: ['HTTP_ERROR'] } }, 400, 3],
  ])('a POST with %j that keeps getting %i is sent %i times', async ([keys, status, times], { weft, tools }) => {
    const answers = Array.from({ length: 9 }, () => reply(status));
    const { run } = await send(weft, tools, { ...keys, retry: { ...keys.retry, backoffMs: 1 } }, answers);

    expect(await run.error()).toMatchObject({ code: 'HTTP_ERROR' });
    expect(tools.calls).toHaveLength(times);
  });
});

describe("the run's limits", () => {
  test('maxSteps counts the steps of passes, and no error handling gets round it', async ({ weft }) => {
    const each = loop('each', { times: '$.n', onItemError: 'skip', errorNext: 'done' }, [end('give')]);
    const ir = flow([start('each'), each, end()], { n: { type: 'integer' } }, { limits: { maxSteps: 7 } });
    const workflow = await weft.publish(ir);

    expect(await workflow.start({ n: 2 }).error()).toBeNull();
    expect(await workflow.start({ n: 3 }).error()).toMatchObject({ code: 'STEP_LIMIT' });
  });

  test('timeoutMs aborts the call under way, and takes no error edge', async ({ weft, tools }) => {
    await serve(weft, tools, { slow: hang });
    const nodes = [start('slow'), call('slow', 'done', { errorNext: 'done' }), end()];
    const run = await (await weft.publish(flow(nodes, {}, { limits: { timeoutMs: 800 } }))).start();

    expect(await run.error()).toMatchObject({ code: 'RUN_TIMEOUT' });
    await tools.calls[0].aborted;
    expect((await statusesOf(run)).slow).toEqual(['TERMINATED']);
  });

  test('timeoutMs counts neither short waits nor the time for which the run is parked', async ({ weft, server }) => {
    const each = loop('each', { times: 3 }, [pause({ durationMs: 700 }, [])], 'ask');
    const ir = flow([start('each'), each, human('ask', 'done'), end()], {}, { limits: { timeoutMs: 1500 } });
    const run = await (await weft.publish(ir)).start().untilWaiting();

    server.advanceClock(HOUR_MS);
    await run.approve();

    expect(await run.error()).toBeNull();
    server.advanceClock(-HOUR_MS);
  });

  test('timeoutMs adds up the running time on both sides of a wait', async ({ weft, tools }) => {
    await serve(weft, tools, { slow: () => delay(1000, 1) });
    const nodes = [start('slow'), call('slow', 'ask'), human('ask', 'again'), call('again', [], { toolName: 'slow' })];
    const run = await (await weft.publish(flow(nodes, {}, { limits: { timeoutMs: 1950 } }))).start().untilWaiting();

    await run.approve();

    expect(await run.error()).toMatchObject({ code: 'RUN_TIMEOUT' });
  });
});
