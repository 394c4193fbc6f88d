// What is measured, and what each run is given and must give. Nothing here knows who does the work.
import { randomBytes, randomInt } from 'node:crypto';

export const FAN_OUT_AT_ONCE = 50;
export const DOCUMENT_BYTES = 5_000_000;
const ITEM_BYTES = 200;

/** Random, so that PostgreSQL cannot compress it, and no store that goes by content has seen it before. */
const randomText = (length: number) => randomBytes(length).toString('base64url').slice(0, length);

/** For each kind of work, a new run of a given size: its input, its right output, and how often it calls the tool. */
export const cases = {
  pure(nodes: number) {
    const count = randomInt(1e9);
    return { input: { count }, output: { count: count + nodes }, calls: 0 };
  },
  chain(calls: number) {
    const value = randomInt(1e9);
    return { input: { value }, output: { value: value + calls }, calls };
  },
  document(nodes: number) {
    const input = { count: 0, document: randomText(DOCUMENT_BYTES) };
    return { input, output: { count: nodes, length: DOCUMENT_BYTES }, calls: 0 };
  },
  loop(passes: number) {
    const items = Array.from({ length: passes }, () => randomText(ITEM_BYTES));
    return { input: { items }, output: { list: items }, calls: 0 };
  },
  fanOut(calls: number) {
    const items = Array.from({ length: calls }, () => randomInt(1e9));
    return { input: { items }, output: { values: items.map((item) => item + 1) }, calls };
  },
};

/** How many times better than LangGraph Weft has to be, and how many it hopes to be. */
export interface Goal {
  target: number;
  aim: number;
}

export interface Row {
  name: string;
  title: string;
  work: keyof typeof cases;
  /** The nodes, calls or passes of one run. */
  size: number;
  /** The same for a run that warms up, where that is smaller. */
  warmUpSize?: number;
  /** The runs of one repeat. If several go at once, the measure is runs a second, and otherwise the median run's time. */
  runs: number;
  atOnce: number;
  time: Goal;
  bytes?: Goal;
  /** Whether Weft has to be faster than DBOS, and not only level with it. */
  aheadOfDbos?: boolean;
}

export function rowsAt(scale: number): Row[] {
  const scaled = (full: number, least = 1) => Math.max(least, Math.ceil(full * scale));
  const passes = scaled(2000);
  const calls = scaled(1000, 2 * FAN_OUT_AT_ONCE);
  return [
    {
      name: 'pure',
      title: '20 pure nodes, 32 runs at once',
      work: 'pure',
      size: 20,
      runs: scaled(128, 32),
      atOnce: 32,
      time: { target: 5, aim: 10 },
      aheadOfDbos: true,
    },
    {
      name: 'chain',
      title: '10 calls in a chain, 32 runs at once',
      work: 'chain',
      size: 10,
      runs: scaled(128, 32),
      atOnce: 32,
      time: { target: 1.5, aim: 3 },
    },
    {
      name: 'latency',
      title: '10 calls in a chain, one run at a time',
      work: 'chain',
      size: 10,
      runs: scaled(15),
      atOnce: 1,
      time: { target: 1, aim: 2 },
    },
    {
      name: 'document',
      title: '20 nodes carrying a 5 MB document',
      work: 'document',
      size: 20,
      runs: scaled(3),
      atOnce: 1,
      time: { target: 2.5, aim: 5 },
      aheadOfDbos: true,
    },
    {
      name: 'loop',
      title: `A loop of ${passes.toLocaleString('en')} passes that appends to a list`,
      work: 'loop',
      size: passes,
      warmUpSize: Math.min(passes, 100),
      runs: 1,
      atOnce: 1,
      time: { target: 8, aim: 20 },
      bytes: { target: 30, aim: 60 },
      aheadOfDbos: true,
    },
    {
      name: 'fan-out',
      title: `A fan-out of ${calls.toLocaleString('en')} calls, ${FAN_OUT_AT_ONCE} at once`,
      work: 'fanOut',
      size: calls,
      warmUpSize: 2 * FAN_OUT_AT_ONCE,
      runs: 1,
      atOnce: 1,
      time: { target: 1.5, aim: 3 },
    },
  ];
}
