import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import type { Contender } from './contender.js';
import type { Databases } from './databases.js';
import { cases, FAN_OUT_AT_ONCE, type Row } from './rows.js';
import { median } from './spread.js';
import type { Tool } from './tool.js';

/** After three seconds, code that runs once in each run was still being compiled, and each repeat beat the last. */
const WARM_UP_MS = 8000;
/** In a warm-up, the tool holds a full fan-out for this long, which gives a call too many the time to arrive. */
const LINGER_MS = 200;

interface Turn {
  databases: Databases;
  tool: Tool;
  contender: Contender;
  variant?: string;
  row: Row;
  repeat: number;
  profile?: string;
}

export type Sample = Awaited<ReturnType<typeof measureTurn>>;

/** One repeat of one row by one contender. Bytes and CPU are for one run. */
export async function measureTurn(turn: Turn) {
  const { databases, contender, variant, row, repeat, profile } = turn;
  await databases.assertDurable(contender.name);

  // Every turn warms up at least once, since a pool closes its connections while the others have their turns.
  const warmUntil = performance.now() + (repeat === 1 ? WARM_UP_MS : 0);
  do await runChecked(turn, { size: row.warmUpSize ?? row.size, runs: row.atOnce, lingerMs: LINGER_MS });
  while (performance.now() < warmUntil);

  const { batch, result, before, after } = await runChecked(turn, { size: row.size, runs: row.runs, profile });
  await contender.verify?.(batch);
  await databases.settle(contender.name);
  return {
    row: row.name,
    entrant: variant ? `${contender.name}-${variant}` : contender.name,
    ms: result.ms,
    msPerRun: row.atOnce > 1 ? result.ms / row.runs : median(result.latencies),
    walBytes: (after.wal - before.wal) / row.runs,
    storedBytes: (after.size - before.size) / row.runs,
    cpuMs: result.cpuMs / row.runs,
    postgresCpuMs: (after.cpuMs - before.cpuMs) / row.runs,
  };
}

async function runChecked(
  { databases, tool, contender, variant, row }: Turn,
  { size, runs, lingerMs, profile }: { size: number; runs: number; lingerMs?: number; profile?: string },
) {
  const { work, atOnce } = row;
  const wanted = Array.from({ length: runs }, () => cases[work](size));
  const batch = { work, variant, size, atOnce, profile, inputs: wanted.map(({ input }) => input) };
  await contender.prepare(batch);
  await tool.recount(work === 'fanOut' ? { gather: FAN_OUT_AT_ONCE, lingerMs } : {});

  const before = await databases.counters(contender.name);
  const result = await contender.run(batch);
  const after = await databases.counters(contender.name);

  const who = `On the row ${row.name}, ${contender.name}`;
  for (const [index, { output }] of wanted.entries()) {
    const given = result.outputs[index];
    if (!isDeepStrictEqual(given, output)) throw new Error(`${who} gave ${excerpt(given)}, not ${excerpt(output)}.`);
  }
  const { calls, peak } = await tool.recount();
  assert.equal(calls, runs * wanted[0].calls, `${who} called the tool ${calls} times.`);
  if (work === 'fanOut') assert.equal(peak, FAN_OUT_AT_ONCE, `${who} had ${peak} calls at once.`);
  return { batch, result, before, after };
}

const excerpt = (value: unknown) => JSON.stringify(value)?.slice(0, 300);
