// The tool that everyone calls. It answers `{ value }` with that value plus one, and counts its calls.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

/** A contender that never has enough calls under way is let go after this long, and its peak shows it. */
const PATIENCE_MS = 5000;

let tally;
let gate;

/** Begins a new count. The first calls get no answer until `gather` are under way and `lingerMs` have passed. */
function reset({ gather = 0, lingerMs = 0 }) {
  tally = { calls: 0, open: 0, peak: 0 };
  gate = { gather, lingerMs };
  if (gather > 0) gate.opened = new Promise((resolve) => (gate.open = resolve));
}

async function answer(request, response) {
  tally.calls++;
  tally.peak = Math.max(tally.peak, ++tally.open);
  if (tally.calls === 1 && gate.open) void delay(PATIENCE_MS).then(gate.open);
  if (tally.calls === gate.gather) void delay(gate.lingerMs).then(gate.open);
  const { value } = await json(request);
  await gate.opened;
  tally.open--;
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ value: value + 1 }));
}

reset({});
process.on('message', (next) => {
  process.send(tally);
  reset(next);
});
const server = createServer({ keepAliveTimeout: 0 }, (request, response) => void answer(request, response));
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/increment`));
