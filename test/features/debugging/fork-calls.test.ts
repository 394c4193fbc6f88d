import { describe, expect } from 'vitest';
import { chain } from '../../support/flows.js';
import { createGate } from '../../support/loopback.js';
import { hang, reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';
import { callsOf, end, flow, fork, reusedIn, start } from './forking.js';

describe('a call that is not safe to repeat', () => {
  test('is not made again when it was cut short, until it is the chosen step', async ({ weft, tools }) => {
    const { get, post, counts } = callsOf(tools);
    const toEnd = { next: 'done' };
    const nodes = [post('pay', {}, toEnd), get('read', {}, toEnd), post('failing', {}, toEnd)];
    const workflow = await weft.publish(
      flow([start(['pay', 'read', 'failing']), ...nodes, end('pay', 'read', 'failing')]),
    );
    for (const route of ['/pay', '/read']) tools.route(route, hang);
    tools.route('/failing', () =>
      Promise.all(['/pay', '/read'].map((route) => tools.untilCall(route))).then(() => reply(500)),
    );
    const run = await workflow.start().untilFinished();
    for (const route of ['/read', '/failing']) tools.route(route, { nth: 'ok' });

    const resumed = await fork(weft, run, 'failing');
    expect(await resumed.error()).toMatchObject({ code: 'OUTCOME_UNKNOWN', nodeId: 'pay' });

    const settled = await fork(weft, resumed, 'pay', { output: { body: { nth: 'paid' } } });
    expect(await settled.output()).toEqual({ pay: 'paid', read: 'ok', failing: 'ok' });
    expect(counts('pay', 'read', 'failing')).toEqual([1, 2, 2]);
  });

  test('is still in doubt in a fork of the fork that would not make it', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const pay = post('pay', {}, { next: 'done', errorNext: 'undo' });
    const nodes = [pay, post('undo', {}, { next: 'done' }), post('failing', {}, { next: 'done' })];
    tools.route('/pay', hang);
    tools.route('/failing', () => tools.untilCall('/pay').then(() => reply(500)));
    const run = await (await weft.publish(flow([start(['pay', 'failing']), ...nodes, end()]))).start().untilFinished();
    tools.route('/failing', {});

    const first = await (await fork(weft, run, 'failing')).untilFinished();
    const second = await fork(weft, first, 'failing');

    expect(await second.error()).toMatchObject({ code: 'OUTCOME_UNKNOWN', nodeId: 'pay' });
    expect(counts('pay', 'undo')).toEqual([1, 0]);
  });

  test('is reused once a draft that had changed it is put right', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const version = (n: number) =>
      flow([start(['pay', 'a']), post('pay', { n }, { next: 'done' }), post('a', {}, { next: 'done' }), end('pay')]);
    const workflow = await weft.publish(version(1));
    const run = await workflow.start().untilFinished();
    await workflow.save(version(2));
    const tried = await fork(weft, run, 'a', { draft: true });
    expect(await tried.error()).toMatchObject({ code: 'CALL_CHANGED' });
    await workflow.save(version(1));

    expect(await (await fork(weft, tried, 'a', { draft: true })).output()).toEqual({ pay: 1 });
    expect(counts('pay')).toEqual([1]);
  });

  test('is not made again by a model that had it as a tool', async ({ weft, tools, model }) => {
    const { post, counts } = callsOf(tools);
    tools.route('/pay', {});
    await weft.registerTool(tools.tool('pay', 'POST /pay'));
    model.script({ calls: [['pay', {}]] }, 'Paid');
    const ask = { id: 'ask', type: 'llm', model: 'default', tools: ['pay'], outputMapping: { said: '$.text' } };
    const version = (promptTemplate: string) => chain([{ ...ask, promptTemplate }, post('a'), end('said')]);
    const workflow = await weft.publish(version('Pay'));
    const run = await workflow.start().untilFinished();
    await workflow.save(version('Please pay'));

    const again = await fork(weft, run, 'a');
    expect(await again.output()).toEqual({ said: 'Paid' });
    for (const from of [run, again]) {
      const tried = await fork(weft, from, 'a', { draft: true });
      expect(await tried.error()).toMatchObject({ code: 'CALL_CHANGED', nodeId: 'ask' });
    }
    expect([model.requests.length, ...counts('pay')]).toEqual([2, 1]);
  });

  test('keeps its failure when another branch is forked', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const nodes = [
      start(['a', 'failing']),
      post('a', {}, { next: 'done' }),
      post('failing', {}, { next: 'done' }),
      end(),
    ];
    const gate = createGate();
    tools.route('/failing', () => gate.opened.then(() => reply(500)));
    const run = await (await weft.publish(flow(nodes))).start();
    await run.untilEvent('STEP_FINISHED', 'a');
    gate.open();
    const error = await run.error();

    const again = await fork(weft, run, 'a');

    expect(await again.error()).toEqual(error);
    expect((await again.step('a')).status).toBe('COMPLETED');
    expect(counts('a', 'failing')).toEqual([2, 1]);
  });

  test('fails the fork if the draft changes it, while a read is made again', async ({ weft, tools }) => {
    const { get, post, counts } = callsOf(tools);
    const version = (n: number) =>
      chain([
        get('read', { n }),
        post('pay', { n }, { errorNext: 'done' }),
        post('mail'),
        post('last'),
        end('read', 'pay', 'mail'),
      ]);
    const workflow = await weft.publish(version(1));
    const run = await workflow.start().untilFinished();
    await workflow.save(version(2));

    const tried = await fork(weft, run, 'last', { draft: true });
    expect(await tried.error()).toMatchObject({ code: 'CALL_CHANGED', nodeId: 'pay' });
    expect(counts('read', 'pay', 'mail')).toEqual([2, 1, 1]);

    expect(await (await fork(weft, tried, 'pay')).output()).toEqual({ read: 2, pay: 2, mail: 2 });
  });

  test('is reused when the draft only maps its result otherwise', async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    const [pay, last] = [post('pay', { n: 7 }), post('last')];
    const workflow = await weft.publish(chain([pay, last, end('pay')]));
    const run = await workflow.start().untilFinished();
    const note = { id: 'note', type: 'assign', set: { noted: true } };
    await workflow.save(
      chain([note, { ...pay, name: 'Pay', timeoutMs: 900, outputMapping: { pay: '$.body.n' } }, last, end('pay')]),
    );

    const tried = await fork(weft, run, 'last', { draft: true });

    expect(await tried.output()).toEqual({ pay: 7 });
    expect(await reusedIn(tried)).toEqual(['pay']);
  });
});
