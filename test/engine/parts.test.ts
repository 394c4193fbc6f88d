import { once } from 'node:events';
import { expect } from 'vitest';
import { z } from 'zod';
import { defineNodeType } from '../../src/nodes/node-type.js';
import { startCall } from '../support/calls.js';
import { createGate } from '../support/loopback.js';
import { testWith } from '../support/weft.js';

let execute;
const scripted = defineNodeType({
  type: 'scripted',
  description: 'Does what the test says.',
  config: z.strictObject({}),
  result: { value: { type: 'any' } },
  effect: 'read',
  execute: (call) => execute(call),
});
const test = testWith({ nodeTypes: [scripted] });
const node = { type: 'scripted', retry: { maxAttempts: 2, backoffMs: 1 }, timeoutMs: 300 };

test('a part is done once, whatever its name and its result', async ({ weft }) => {
  let done = 0;
  execute = async ({ once: doOnce, previous, signal }) => {
    const part = () => doOnce('扣款\0', { idempotent: false }, async () => (done++, null));
    const value = await Promise.all([part(), part()]);
    if (!previous) await once(signal, 'abort');
    return { value };
  };

  const run = await startCall(weft, node);

  expect(await run.output()).toEqual({ answer: { value: [null, null] } });
  expect((await run.step('call')).attempts).toBe(2);
  expect(done).toBe(1);
});

test("a part that may not be repeated and is cut off by the step's timeout ends the step", async ({ weft }) => {
  execute = (call) => call.once('charge', { idempotent: false }, () => createGate().opened);

  const run = await startCall(weft, node);

  expect(await run.error()).toMatchObject({ code: 'OUTCOME_UNKNOWN', message: expect.stringContaining('"charge"') });
  expect((await run.step('call')).attempts).toBe(1);
});

test('usage that is reported after its attempt has timed out still counts', async ({ weft }) => {
  let reportLate;
  execute = async ({ previous, report }) => {
    if (previous) return { value: reportLate() ?? null };
    reportLate = () => report.usage({ inputTokens: 7, outputTokens: 2, costUsd: 0.5 });
    return createGate().opened;
  };

  const run = await (await startCall(weft, node)).untilFinished();

  const usage = { inputTokens: 7, outputTokens: 2, costUsd: 0.5 };
  expect((await run.step('call')).usage).toEqual(usage);
  expect((await run.read()).usage).toEqual(usage);
});
