import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkWorkflow } from '../../src/ir/check.js';
import { concurrencyOf } from '../../src/ir/graph/concurrency.js';
import { flowOf } from '../../src/ir/graph/flow.js';
import { parseDocument } from '../../src/ir/parsing/parse-document.js';
import { either, end, flow, found, human, language, set, start, tool } from './workflows.js';

const seed = 20_261;

test('the refund example has neither errors nor warnings', () => {
  expect(found(JSON.parse(readFileSync('examples/order-refund.json', 'utf8')))).toEqual([]);
});

const sample = flow(
  [
    start(['a', 'b']),
    tool('a', 'c', {
      inputMapping: { n: '$.n' },
      outputMapping: { x: '$.result' },
      errorNext: 'a',
      retry: { on: [500] },
    }),
    human('b', 'c', { title: '{{n}}', form: { f: { type: 'number', default: '$.n' } }, rejectNext: [] }),
    either('c', 'd', 'done', { join: 'all' }),
    {
      id: 'd',
      type: 'loop',
      over: '$.x',
      next: 'done',
      body: { nodes: [start('e', 's'), set('e', { n: { $expr: '$.index' } }, [])] },
    },
    end('done', { output: { x: '$.x' } }),
  ],
  { n: { type: 'number', default: 1, enum: [1, 2] } },
  { edges: [{ from: 'start', to: 'a' }] },
);

function placesIn(value, at = []) {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [at, ...children.flatMap(([key, child]) => placesIn(child, [...at, key]))];
}

function replace(value, [key, ...rest], replacement) {
  if (key === undefined) return replacement;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([name, child]) => [
    name,
    name === key ? replace(child, rest, replacement) : child,
  ]);
  const kept = entries.filter(([, child]) => child !== undefined);
  return Array.isArray(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
}

test('any JSON, anywhere in a workflow, gives diagnostics and never a crash', () => {
  const words = fc.constantFrom(
    'a',
    'c',
    'start',
    'end',
    'loop',
    'first',
    '__proto__',
    'sys',
    '$',
    '$.n > 1',
    '{{',
    '\0',
    undefined,
  );
  const change = fc.tuple(fc.constantFrom(...placesIn(sample)), fc.oneof(fc.jsonValue({ maxDepth: 3 }), words));
  const catalogue = { find: () => ({ inputSchema: { required: ['n'] }, outputSchema: true }), names: () => [] };

  fc.assert(
    fc.property(fc.array(change, { minLength: 1, maxLength: 4 }), (changes) => {
      const ir = changes.reduce((changed, [at, value]) => replace(changed, at, value), sample) ?? null;
      for (const { path, message, hint } of checkWorkflow(ir, language, { catalogue })) {
        expect(path).toMatch(/^(\/|$)/);
        expect(message).toMatch(/\S/);
        expect(hint).toMatch(/\S/);
      }
    }),
    { seed, numRuns: 500 },
  );
});

/** Nodes that lead only to later ones, by one or two exits of up to two targets. */
const graphs = (joins) =>
  fc
    .array(
      fc.record({
        exits: fc.array(fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 2 }), {
          minLength: 1,
          maxLength: 2,
        }),
        join: fc.constantFrom(...joins),
        writes: fc.boolean(),
      }),
      { minLength: 5, maxLength: 10 },
    )
    .map((drawn) =>
      drawn.map(({ exits, ...rest }, n) => ({
        ...rest,
        exits: exits.map((steps) => steps.map((step) => n + step).filter((to) => to < drawn.length)),
      })),
    );

function irOf(graph) {
  const nodes = graph.map(({ exits: [next, rejectNext], join, writes }, n) =>
    human(`${n}`, next.map(String), {
      join,
      title: '{{x}}',
      ...(rejectNext && { rejectNext: rejectNext.map(String) }),
      ...(writes && { outputMapping: { x: 1 } }),
    }),
  );
  return flow([start('0'), ...nodes], { x: { type: 'any', input: false } });
}

/** The nodes that run under every possible choice of exits, and which nodes lead to which. */
function tryEveryRun(graph) {
  const before = [new Set()];
  const inputs = graph.map(() => new Set());
  for (const [n, { exits }] of graph.entries()) {
    for (const to of before[n] ? exits.flat() : []) {
      inputs[to].add(n);
      before[to] = new Set([...(before[to] ?? []), ...before[n], n]);
    }
  }
  let runs = [new Map()];
  for (const [n, { exits, join }] of graph.entries()) {
    runs = runs.flatMap((run) => {
      const arrivals = [...inputs[n]].filter((from) => run.get(from)?.includes(n)).length;
      const goes = n === 0 || (arrivals > 0 && (join === 'any' || arrivals === inputs[n].size));
      return goes ? exits.map((exit) => new Map([...run, [n, exit]])) : [run];
    });
  }
  return { runs, before };
}

test.each([
  ['exactly those that some run has unordered', ['any']],
  ['at least those, where joins wait for all', ['any', 'all']],
])('the nodes that can run at the same time are %s', (_, joins) => {
  fc.assert(
    fc.property(graphs(joins), (graph) => {
      const { runs, before } = tryEveryRun(graph);
      const analysed = flowOf(parseDocument(irOf(graph), language).outline);
      const { concurrent } = concurrencyOf(analysed);
      const pairs = analysed.vertices.slice(1).flatMap((one) =>
        analysed.vertices.slice(one.rank + 1).map((other) => {
          const [a, b] = [Number(one.node.id), Number(other.node.id)];
          const really = !before[b].has(a) && runs.some((run) => run.has(a) && run.has(b));
          return { a, b, really, said: concurrent(one).has(other.rank) };
        }),
      );
      expect(pairs.filter(({ really, said }) => said !== really && (really || !joins.includes('all')))).toEqual([]);
    }),
    { seed, numRuns: 400 },
  );
});

test('a join is called impossible only if no run reaches it', () => {
  fc.assert(
    fc.property(graphs(['any', 'all']), (graph) => {
      const { runs } = tryEveryRun(graph);
      const accused = checkWorkflow(irOf(graph), language).filter(({ code }) => code === 'JOIN_INVALID');
      expect(accused.filter(({ nodeId }) => runs.some((run) => run.has(Number(nodeId))))).toEqual([]);
    }),
    { seed, numRuns: 400 },
  );
});

test('a read that does not race is called unset exactly where some run has not written the field', () => {
  fc.assert(
    fc.property(graphs(['any']), (graph) => {
      const { runs, before } = tryEveryRun(graph);
      const isUnsetAt = (n) =>
        runs.some((run) => run.has(n) && ![...before[n]].some((w) => run.has(w) && graph[w].writes));
      const diagnostics = checkWorkflow(irOf(graph), language);
      const nodesWith = (codes) =>
        new Set(diagnostics.filter(({ code }) => codes.test(code)).map(({ nodeId }) => Number(nodeId)));
      const racing = nodesWith(/PARALLEL_READ/);
      expect(nodesWith(/FIELD_(MAYBE|NEVER)/)).toEqual(
        new Set([...graph.keys()].filter((n) => isUnsetAt(n) && !racing.has(n))),
      );
    }),
    { seed, numRuns: 400 },
  );
});
