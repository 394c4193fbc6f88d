// The tool that everyone calls. It answers `{ value }` with that value plus one, and counts its calls.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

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

const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  tally.calls++;
  tally.peak = Math.max(tally.peak, ++tally.open);
  if (tally.calls === 1 && gate.open) setTimeout(gate.open, PATIENCE_MS);
  if (tally.calls === gate.gather) setTimeout(gate.open, gate.lingerMs);
  const { value } = await json(request);
  await gate.opened;
  tally.open--;
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ value: value + 1 }));
});

reset({});
process.on('message', (next) => {
  process.send(tally);
  reset(next);
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/increment`));
