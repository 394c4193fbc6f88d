// Each call names its place as `TICKET-NODE`, and hands on the receipt of an earlier call.
import { chain } from '../support/flows.js';

/** A frozen worker's clock goes on, and no call is to time out for that. */
const timeoutMs = 600_000;
const ITEMS = [0, 1, 2];

/** The result goes to the field named like the node. */
function look(id: string, after = 'ticket', place = id) {
  const inputMapping = { place: `{{ticket}}-${place}`, after: `$.${after}` };
  return { id, type: 'tool', toolName: 'look', timeoutMs, inputMapping, outputMapping: { [id]: '$.result.receipt' } };
}

/** If it fails, its field has the error's code. */
function pay(id: string, after: string, next: string, place = id) {
  return { ...look(id, after, place), toolName: 'pay', next, errorNext: next, errorMapping: { [id]: '$.code' } };
}

function end(id: string, ...fields: string[]) {
  return { id, type: 'end', output: Object.fromEntries(fields.map((field) => [field, `$.${field}`])) };
}

const fromReceipts = (ticket: string, ...places: string[]) =>
  Object.fromEntries(places.map((place) => [place, `${ticket}-${place}`]));

/** A kind's `output` has the place of a call where a run has that call's receipt. A callee comes before its caller. */
export const KINDS = {
  chain: {
    nodes: [
      look('first'),
      pay('pay1', 'first', 'second'),
      look('second', 'pay1'),
      pay('pay2', 'second', 'done'),
      end('done', 'first', 'pay1', 'second', 'pay2'),
    ],
    output: ({ ticket }) => fromReceipts(ticket, 'first', 'pay1', 'second', 'pay2'),
  },
  branches: {
    nodes: [
      { ...look('first'), next: ['left', 'right', 'pay'] },
      { ...look('left', 'first'), next: 'done' },
      { ...look('right', 'first'), next: 'done' },
      pay('pay', 'first', 'done'),
      end('done', 'left', 'right', 'pay'),
    ],
    output: ({ ticket }) => fromReceipts(ticket, 'left', 'right', 'pay'),
  },
  loop: {
    nodes: [
      {
        id: 'each',
        type: 'loop',
        times: ITEMS.length,
        concurrency: 2,
        body: {
          nodes: [
            { id: 'pass', type: 'start', next: 'price' },
            { ...look('price', 'ticket', 'price{{index}}'), next: 'pay' },
            pay('pay', 'price', 'passed', 'pay{{index}}'),
            end('passed', 'price', 'pay'),
          ],
        },
        outputMapping: { passes: '$.results' },
      },
      end('done', 'passes'),
    ],
    output: ({ ticket }) => ({
      passes: ITEMS.map((index) => ({ price: `${ticket}-price${index}`, pay: `${ticket}-pay${index}` })),
    }),
  },
  timer: {
    nodes: [
      look('first'),
      // Long enough for the run to be parked.
      { id: 'pause', type: 'wait', durationMs: 1500 },
      pay('pay', 'first', 'done'),
      end('done', 'first', 'pay'),
    ],
    output: ({ ticket }) => fromReceipts(ticket, 'first', 'pay'),
  },
  parent: {
    nodes: [
      look('own'),
      {
        id: 'child',
        type: 'subgraph',
        workflow: 'timer',
        inputMapping: { ticket: '$.ticket' },
        outputMapping: { child: '$.output' },
      },
      end('done', 'own', 'child'),
    ],
    output: ({ ticket }) => ({ own: `${ticket}-own`, child: fromReceipts(ticket, 'first', 'pay') }),
  },
  approval: {
    nodes: [
      look('first'),
      { id: 'review', type: 'human', title: 'Pay?', rejectNext: 'declined' },
      pay('pay', 'first', 'done'),
      end('done', 'first', 'pay'),
      end('declined', 'first'),
    ],
    output: ({ ticket, approved }) => fromReceipts(ticket, 'first', ...(approved ? ['pay'] : [])),
  },
  rounds: {
    nodes: [
      {
        id: 'agent',
        type: 'llm',
        model: 'default',
        promptTemplate: '{{ticket}}',
        tools: ['look', 'pay'],
        timeoutMs,
        outputMapping: { paid: '$.text' },
        errorMapping: { paid: '$.code' },
        errorNext: 'done',
      },
      end('done', 'paid'),
    ],
    output: ({ ticket }) => ({ paid: `${ticket}-pay` }),
  },
};

/** Gives the workflows by kind. */
export async function publishWorkflows(weft) {
  const workflows = {};
  for (const [id, { nodes }] of Object.entries(KINDS)) {
    workflows[id] = await weft.publish(
      chain(nodes, { id, stateSchema: { ticket: { type: 'string', required: true } } }),
    );
  }
  return workflows;
}
