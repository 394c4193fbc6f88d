import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { cases, failureOf, programOf, scale } from '../../compiler/property/cases.js';
import { compare } from '../../compiler/property/compare.js';
import { runInMemory } from '../../compiler/property/memory-run.js';
import { createRandom } from '../../compiler/property/random.js';
import { diff } from './diffing.js';

const graphsIn = (graph) => [graph, ...graph.nodes.flatMap(({ body }) => (body ? graphsIn(body) : []))];
const nodesIn = (workflow) => graphsIn(workflow).flatMap(({ nodes }) => nodes);

/** Checks a property on generated workflows, each with a copy to edit. */
function forEachCase(seeds: number, property) {
  for (const one of cases(seeds)) {
    try {
      property(one.workflow, structuredClone(one.workflow), createRandom(`${one.seed} diff`), one);
    } catch (error) {
      throw failureOf(one, error);
    }
  }
}

function shuffleKeys(value, random) {
  if (Array.isArray(value)) return value.map((item) => shuffleKeys(item, random));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    random.shuffle(Object.entries(value)).map(([key, inner]) => [key, shuffleKeys(inner, random)]),
  );
}

const DEFAULTS = {
  end: { terminate: false },
  human: { quorum: 1 },
  loop: { itemAs: 'item' },
  tool: { timeoutMs: 10_000 },
};

/** Writes the same workflow in another way. Starts and ends keep their order among themselves. */
function rephrase(workflow, random) {
  for (const graph of graphsIn(workflow)) {
    const ordered = graph.nodes.filter(({ type }) => type === 'start' || type === 'end');
    const kept = new Set(ordered);
    graph.nodes = random.shuffle(graph.nodes).map((node) => (kept.has(node) ? ordered.shift() : node));
    for (const node of graph.nodes) {
      if (random.chance(0.3))
        Object.assign(node, { join: 'any', retry: { backoffMs: 500 }, ...DEFAULTS[node.type], ...node });
      if (node.next === undefined || random.chance(0.5)) continue;
      const targets = [node.next].flat();
      node.next = targets.splice(0, random.between(0, 1));
      if (node.next.length === 0) delete node.next;
      (graph.edges ??= []).push(...targets.map((to) => ({ from: node.id, to })));
    }
  }
  return shuffleKeys({ ...workflow, version: '9.9.9', irVersion: 1, layout: { zoom: random.between(1, 9) } }, random);
}

/** Each changes the meaning of a node that it applies to, and gives nothing for any other. */
const MUTATIONS = {
  write: (node) => node.set && (node.set.last = 'mutated'),
  test: (node) => node.branches && (node.branches[0].when += ' && false'),
  branches: (node) => node.branches?.length > 1 && node.branches.reverse(),
  edge: (node) => typeof node.next === 'string' && (node.next = []),
  errorEdge: (node) => !node.errorNext && (node.errorNext = []),
  join: (node) => (node.join = node.join === 'all' ? 'first' : 'all'),
  tool: (node) => node.toolName && (node.toolName = 'other'),
  passes: (node) => node.body && (node.concurrency += 1),
  output: (node) => node.output && (node.output.more = 1),
};

test(
  'rephrasing a workflow gives no change, and hides no mutation',
  () => {
    const used = new Set();
    forEachCase(40, (workflow, copy, random) => {
      expect(diff(workflow, rephrase(structuredClone(workflow), random))).toEqual([]);

      const candidates = random
        .shuffle(Object.keys(MUTATIONS))
        .flatMap((name) => random.shuffle(nodesIn(copy)).map((node) => [name, node]));
      const [name, mutated] = candidates.find(([kind, node]) => MUTATIONS[kind](node));
      used.add(name);
      const nodeIds = diff(workflow, rephrase(copy, random)).map(({ nodeId }) => nodeId);
      expect(nodeIds).toContain(mutated.id);
    });
    expect(used).toEqual(new Set(Object.keys(MUTATIONS)));
  },
  60_000 * scale,
);

test(
  'a reordering that the diff passes over does not change what a run gives',
  () => {
    const seen = { passedOver: 0, mattered: 0 };
    forEachCase(50, (_, before, random, { seed, tangled }) => {
      // As generated, nearly every node appends to one list, so that nearly every order would count.
      for (const node of nodesIn(before)) if (random.chance(0.85)) delete node.set?.log;
      const after = structuredClone(before);
      for (const graph of graphsIn(after)) graph.nodes = random.shuffle(graph.nodes);
      const forks = nodesIn(after).filter(({ next }) => Array.isArray(next) && next.length > 1);
      for (const node of forks) node.next.reverse();

      const [first, second] = [before, after].map((workflow) => {
        const run = runInMemory(programOf(workflow), seed);
        const { deadlines, features } = compare(workflow, run, { ordered: !tangled });
        const isTimeless = deadlines.length === 0 && !(features.has('break') && features.has('concurrent loop'));
        return isTimeless && { status: run.status, output: run.output };
      });
      if (!first || !second) return;
      const [isPassedOver, isAlike] = [diff(before, after).length === 0, isDeepStrictEqual(first, second)];
      expect({ isPassedOver, isAlike }).not.toEqual({ isPassedOver: true, isAlike: false });
      if (isPassedOver && forks.length > 0) seen.passedOver++;
      if (!isAlike) seen.mattered++;
    });
    expect(Math.min(seen.passedOver, seen.mattered)).toBeGreaterThan(0);
  },
  60_000 * scale,
);
