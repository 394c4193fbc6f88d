import { describe, expect } from 'vitest';
import { hang } from '../support/tool-server.js';
import { test } from '../support/weft.js';
import { addTool, call, flowOf, keysSentTo } from './shop.js';

const impatient = { timeoutMs: 3000 };

describe('a call that a timeout cut off', () => {
  test('is repeated under its key if it is idempotent', async ({ weft, tools }) => {
    await addTool(weft, tools, 'GET', 'look', () => (tools.calls.length === 1 ? hang() : 'seen'));

    const run = await (await weft.publish(flowOf(call('look', impatient)))).start();

    expect(await run.output()).toEqual({ result: 'seen' });
    expect(keysSentTo(tools, 'look')).toEqual([`${run.id}-2`, `${run.id}-2`]);
  });

  test('is not repeated otherwise', async ({ weft, tools }) => {
    await addTool(weft, tools, 'POST', 'pay', hang);

    const run = await (await weft.publish(flowOf(call('pay', impatient)))).start();

    expect(await run.output()).toEqual({ branch: 'error' });
    expect(await run.step('pay')).toMatchObject({ attempts: 1, error: { code: 'TIMEOUT' } });
    expect(tools.calls).toHaveLength(1);
  });
});
