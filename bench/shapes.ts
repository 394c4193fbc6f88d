import type { JsonObject } from '../src/base/json.js';

const NODES = 1000;
const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Reads one field and writes another, so that the checks of data have work to do. */
function step(id: string, next: string | string[], { reads = 'amount', writes = id } = {}): JsonObject {
  return { id, type: 'assign', set: { [writes]: { $expr: `$.${reads} + 1` } }, next };
}

function test(id: string, when: string, next: string, defaultNext: string): JsonObject {
  return { id, type: 'condition', branches: [{ when, next }], defaultNext };
}

function workflow(first: string | string[], nodes: JsonObject[]): JsonObject {
  return {
    id: 'bench',
    name: 'Bench',
    stateSchema: { amount: { type: 'number', required: true }, total: { type: 'number', default: 0, reducer: 'sum' } },
    nodes: [{ id: 'start', type: 'start', next: first }, ...nodes, { id: 'done', type: 'end' }],
  };
}

const after = (prefix: string, index: number, count: number, last = 'done') =>
  index + 1 < count ? `${prefix}${index + 1}` : last;

function chain(count = NODES - 2): JsonObject {
  const nodes = range(count).map((i) => step(`n${i}`, after('n', i, count), { reads: i > 0 ? `n${i - 1}` : 'amount' }));
  return workflow('n0', nodes);
}

function wideFork(count = NODES - 2): JsonObject {
  const ids = range(count).map((i) => `n${i}`);
  return workflow(
    ids,
    ids.map((id, i) => step(id, 'done', { writes: i % 2 ? id : 'total' })),
  );
}

/** Every rung writes the same field, which is no race since only one rung is taken. */
function ladder(count = (NODES - 2) / 2): JsonObject {
  const nodes = range(count).flatMap((i) => [
    test(`if${i}`, `$.amount < ${i}`, `then${i}`, after('if', i, count)),
    step(`then${i}`, 'done', { writes: 'grade' }),
  ]);
  return workflow('if0', nodes);
}

/** Forks that join again, one after another. */
function diamonds(count = (NODES - 4) / 3): JsonObject {
  const nodes = range(count).flatMap((i) => [
    step(`fork${i}`, [`left${i}`, `right${i}`], { reads: i > 0 ? `left${i - 1}` : 'amount' }),
    step(`left${i}`, after('fork', i, count, 'last')),
    step(`right${i}`, after('fork', i, count, 'last')),
  ]);
  return workflow('fork0', [...nodes, step('last', 'very_last'), step('very_last', 'done')]);
}

/** Each cycle lies wholly inside the one before. */
function nestedCycles(count = (NODES - 2) / 2): JsonObject {
  const heads = range(count).map((i) => ({ ...step(`head${i}`, after('head', i, count, `back${i}`)), maxVisits: 3 }));
  const tails = range(count).map((i) =>
    test(`back${i}`, `$.head${i} < 3`, `head${i}`, i > 0 ? `back${i - 1}` : 'done'),
  );
  return workflow('head0', [...heads, ...tails]);
}

/** Loops in a row, each with a loop in its body, and then enough steps to make up the number. */
function loops(count = 124): JsonObject {
  const loop = (id: string, next: string, inner: (next: string) => JsonObject[]): JsonObject => {
    const nodes = inner(`${id}_end`);
    const start = { id: `${id}_start`, type: 'start', next: nodes[0]?.id ?? [] };
    const body = { nodes: [start, ...nodes, { id: `${id}_end`, type: 'end' }] };
    return { id, type: 'loop', times: 3, concurrency: 2, body, next };
  };
  const nodes = range(count).map((i) =>
    loop(`loop${i}`, after('loop', i, count, 'n0'), (outerEnd) => [
      loop(`inner${i}`, outerEnd, (end) => [
        step(`a${i}`, `b${i}`),
        step(`b${i}`, end, { reads: `a${i}`, writes: 'total' }),
      ]),
    ]),
  );
  const rest = NODES - 2 - count * 8;
  return workflow('loop0', [...nodes, ...range(rest).map((i) => step(`n${i}`, after('n', i, rest)))]);
}

/** Workflows of 1,000 nodes, with no errors. */
export const shapes: Record<string, () => JsonObject> = {
  chain,
  'wide fork': wideFork,
  'ladder of conditions': ladder,
  diamonds,
  'nested cycles': nestedCycles,
  loops,
};
