import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { startDatabases } from '../comparison/databases.js';
import { DOCUMENT_BYTES, cases } from '../comparison/rows.js';
import { median } from '../comparison/spread.js';
import { startTool } from '../comparison/tool.js';
import { startWeftContender } from '../comparison/weft.js';
import { atEnd } from './deployment.js';
import { type Figure, round } from './figure.js';

const REPEATS = 3;
const DOCUMENT_NODES = 20;

function carrying(length: number) {
  const { input, output, calls } = cases.document(DOCUMENT_NODES);
  const document = input.document.slice(0, length);
  return {
    work: 'document',
    size: DOCUMENT_NODES,
    input: { ...input, document },
    output: { ...output, length },
    calls,
  };
}

const sized = (work: keyof typeof cases) => (size: number) => ({ work, size, ...cases[work](size) });

const growths = [
  { unit: 'passes', most: 2000, runOf: sized('loop') },
  { unit: 'nodes', most: 990, runOf: sized('pure') },
  { unit: 'calls of a fan-out', most: 1000, runOf: sized('fanOut') },
  { unit: 'bytes of state', most: DOCUMENT_BYTES, runOf: carrying },
];
const costs = { ms: 'time', kB: 'bytes written', readingMs: 'time to list its steps' };

/** One run at a time, the two sizes in turn. The first turn of each warms up. */
export async function* measureSizes(scale: number): AsyncGenerator<Figure> {
  const databases = await startDatabases();
  atEnd(() => databases.stop());
  const tool = await startTool();
  const weft = await startWeftContender({ databaseUrl: await databases.create('weft'), toolUrl: tool.url });

  async function measure({ work, size, input, output, calls }) {
    const batch = { work, size, inputs: [input], atOnce: 1 };
    await weft.prepare(batch);
    const before = await databases.counters('weft');
    const { ms, outputs } = await weft.run(batch);
    const after = await databases.counters('weft');
    assert(isDeepStrictEqual(outputs, [output]), `The work "${work}" gave a wrong output.`);
    assert.equal((await tool.recount()).calls, calls);
    const began = performance.now();
    await weft.verify(batch);
    return { ms, kB: (after.wal - before.wal) / 1000, readingMs: performance.now() - began };
  }

  for (const { unit, most, runOf } of growths) {
    const least = Math.ceil((most * scale) / 10);
    const sizes = [least, least * 10];
    const turns = [];
    while (turns.length <= REPEATS) turns.push([await measure(runOf(sizes[0])), await measure(runOf(sizes[1]))]);

    for (const [cost, title] of Object.entries(costs)) {
      const [small, large] = sizes.map((_, side) => median(turns.slice(1).map((turn) => turn[side][cost])));
      const note = `${sizes.map(round).join(' → ')}: ${round(small)} → ${round(large)} ${cost === 'kB' ? 'kB' : 'ms'}`;
      yield { name: `Ten times the ${unit}: ${title}`, value: large / small, atMost: 12, note };
    }
  }
}
