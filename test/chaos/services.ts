import { setTimeout as delay } from 'node:timers/promises';
import type { Call } from '../support/loopback.js';
import { startModelServer } from '../support/model-server.js';
import { reply, startToolServer } from '../support/tool-server.js';
import { chance } from './plan.js';

const SLOWEST_ANSWER_MS = 600;
const inputSchema = { type: 'object', properties: { place: { type: 'string' }, after: { type: 'string' } } };

export interface CountedCall {
  place: string;
  idempotent: boolean;
  key: string;
  /** The whole request, with the receipts that it hands on. */
  text: string;
}

/** Tools and a model that answer each call with a new receipt, `PLACE_N`, so that a repeat shows wherever it is used. */
export async function startServices(seed: number) {
  const calls: CountedCall[] = [];
  const counts = new Map<string, number>();

  async function receiptFor({ headers, url, text }: Call, place: string, idempotent: boolean) {
    calls.push({ place, idempotent, key: String(headers['idempotency-key']), text: `${url} ${text}` });
    const count = (counts.get(place) ?? 0) + 1;
    counts.set(place, count);
    await delay(SLOWEST_ANSWER_MS * chance(seed, 'latency', place));
    return `${place}_${count}`;
  }

  // A kept connection could be closed under a frozen worker, which would be the service's failure and not Weft's.
  const answer = (receipt: string) => reply(200, { receipt }, { connection: 'close' });
  const tools = await startToolServer({
    'GET /look': async (call) => answer(await receiptFor(call, call.query.place, true)),
    'POST /pay': async (call) => answer(await receiptFor(call, call.body.place, false)),
  });

  // It looks, pays, and then says what the payment answered: its receipt, or else an error, which no check accepts.
  const model = await startModelServer(async (call) => {
    const { messages } = call.body;
    const ticket = messages.find(({ role }) => role === 'user').content;
    const results = messages.filter(({ role }) => role === 'tool');
    const after = await receiptFor(call, `${ticket}-round${results.length}`, true);
    const tool = ['look', 'pay'][results.length];
    if (tool) return { calls: [[tool, { place: `${ticket}-${tool}`, after }]] };
    const { content } = results.at(-1);
    return JSON.parse(content)?.receipt ?? content;
  });

  return {
    calls,
    async register(weft) {
      await weft.registerTool(tools.tool('look', 'GET /look', { inputSchema }));
      await weft.registerTool(tools.tool('pay', 'POST /pay', { inputSchema }));
      await weft.registerModel(model.model());
    },
    close: () => Promise.all([tools.close(), model.close()]),
  };
}
