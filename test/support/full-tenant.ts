import { readFile } from 'node:fs/promises';
import { remoteAgent } from './agents.js';
import { casesOf } from './cases.js';
import { answer, chatWith } from './chat.js';
import { registerConnection } from './connections.js';
import { approvalFlow, chain } from './flows.js';
import { createBase } from './knowledge.js';
import { createSchedule } from './schedules.js';

const EXPENSES = new URL('../../examples/expense-approval.json', import.meta.url);

/** Gives a tenant some of nearly everything, so that no page of the console is empty. */
export async function fillTenant({ weft, model, tools }) {
  const http = { method: 'GET', url: `${tools.url}/orders` };
  await weft.registerTool({ name: 'orders', description: 'Lists the orders.', http });
  await remoteAgent(weft, tools);
  const webhook = { url: `${tools.url}/hook`, secret: 'sixteen-characters-or-more' };
  await registerConnection(weft, 'alerts', { webhook });
  const base = await createBase(weft, { name: 'handbook' });
  await base.index({ refunds: 'Refunds take five days.', shipping: 'Parcels leave daily.' });

  const ir = JSON.parse(await readFile(EXPENSES, 'utf8'));
  const expenses = await weft.publish(ir);
  const input = { items: [{ amount: 42 }] };
  const finished = await expenses.start(input).untilFinished();
  await expenses.publish({ ...ir, description: 'Checks a claim.' }, { notes: 'Described', canaryPercent: 10 });
  await casesOf(weft, expenses).save({ name: 'A small claim', input });
  await createSchedule(weft, expenses, { name: 'Hourly claim', input });

  const approval = await weft.publish({ ...approvalFlow(), name: 'Sign-off' });
  const waiting = await approval.start().untilWaiting();
  const assistant = await weft.publish(chain([answer()], { id: 'assistant', name: 'Assistant' }));
  const chat = chatWith(weft, assistant);
  model.script('Five days.');
  await chat.say('How long does a refund take?');
  return { base, expenses, finished, waiting, assistant, chat };
}
