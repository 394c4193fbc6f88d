import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { callBack, registerAgent, remoteAgent } from '../support/agents.js';
import { test } from '../support/weft.js';

const read = (name: string) => JSON.parse(readFileSync(`examples/sales/${name}.json`, 'utf8'));

async function inquire(weft, tools) {
  const { qualifier, researcher, proposer } = read('agents');
  await registerAgent(weft, 'qualifier', { ...qualifier, workflowId: (await weft.publish(read('qualify'))).id });
  await registerAgent(weft, 'proposer', { ...proposer, workflowId: (await weft.publish(read('propose'))).id });
  const research = await remoteAgent(weft, tools, 'researcher', researcher);
  const sales = await weft.publish(read('sales'));
  expect((await sales.read()).draft.diagnostics).toEqual([]);
  return { research, run: await sales.start({ company: 'Northwind', inquiry: 'We lose track of pallets.' }) };
}

test('a good lead is researched while a person prices it, and then gets a proposal', async ({ weft, tools, model }) => {
  model.script('Good', 'Let us count your pallets.');
  const { run, research } = await inquire(weft, tools);

  await (await run.untilWaiting()).approve({ data: { discount: 10 } });
  await callBack(await research(), { output: { summary: 'Has four warehouses.' } });

  expect(await run.output()).toEqual({ outcome: 'offered', proposal: 'Let us count your pallets.', discount: 10 });
  expect(model.requests[1].text).toContain('Has four warehouses.');
});

test('a poor lead is declined without research', async ({ weft, tools, model }) => {
  model.script('poor');
  const { run } = await inquire(weft, tools);

  expect(await run.output()).toEqual({ outcome: 'declined' });
  expect(tools.calls).toEqual([]);
});
