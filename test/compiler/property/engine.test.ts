import assert from 'node:assert/strict';
import { expect, test } from 'vitest';
import { cases, errorsOf, failureOf, programOf, scale } from './cases.js';
import { compare } from './compare.js';
import { runInMemory } from './memory-run.js';

const SEEDS = 150;
const ORDERS = ['a', 'b'];
const FEATURES = [
  ['any join', 'all join', 'all join skipped', 'first join', 'race lost', 'several starts', 'condition'],
  ['cycle', 'nested cycle', 'cancelled exit', 'VISIT_LIMIT', 'error edge', 'error edge back'],
  [
    'concurrent loop',
    'nested loop',
    'break',
    'ITERATION_LIMIT',
    'onItemError fail',
    'onItemError skip',
    'onItemError null',
  ],
  ['tool', 'HTTP_ERROR', 'human', 'REJECTED', 'wait', 'reset', 'terminate', 'WORKFLOW_FAILED'],
  ['tangled', 'crash', 'timeless'],
].flat();

/** Gives the features that the case's runs used. */
function runCase({ seed, workflow, tangled }) {
  if (!tangled) assert.deepEqual(errorsOf(workflow), []);
  const program = programOf(workflow);
  const runs = ORDERS.map((order) => runInMemory(program, `${seed} ${order}`));
  const meanings = runs.map((run) => compare(workflow, run, { ordered: !tangled }));
  const features = new Set(meanings.flatMap((meaning) => [...meaning.features]));

  const cutShort = meanings.some(({ deadlines }) => deadlines.length > 0);
  if (!cutShort && !(features.has('break') && features.has('concurrent loop'))) {
    for (const { output } of runs) assert.deepEqual(output, runs[0].output);
    features.add('timeless');
  }
  if (tangled) features.add('tangled');
  if (runs.some(({ crashes }) => crashes > 0)) features.add('crash');
  if (workflow.nodes[1].type === 'start') features.add('several starts');
  return features;
}

test(
  'generated graphs mean what the interpreter says, in any finishing order and across crashes',
  { timeout: 120_000 * scale },
  () => {
    const used: unknown[] = [];
    for (const generated of cases(SEEDS)) {
      try {
        used.push(...runCase(generated));
      } catch (error) {
        throw failureOf(generated, error);
      }
    }
    const rare = FEATURES.filter((feature) => used.filter((other) => other === feature).length < 2);
    expect(rare).toEqual([]);
  },
);

test('what a loop writes is reduced after what its passes wrote', () => {
  const pass = [
    { id: 'begin', type: 'start', next: 'note' },
    { id: 'note', type: 'assign', set: { log: '$.index' }, next: 'finish' },
    { id: 'finish', type: 'end' },
  ];
  const nodes = [
    { id: 'start', type: 'start', next: 'each' },
    { id: 'each', type: 'loop', times: 2, body: { nodes: pass }, outputMapping: { log: '$.count' }, next: 'done' },
    { id: 'done', type: 'end' },
  ];
  const stateSchema = { log: { type: 'array', reducer: 'append' } };
  const { output } = runInMemory(programOf({ id: 'counting', name: 'Counting', stateSchema, nodes }), 'a');
  expect(output).toEqual({ log: [0, 1, 2] });
});

// The interpreter takes the trace's word for which losers had begun, so it cannot tell these two statuses apart.
test('a node that was still waiting for a loser of a race is skipped, not terminated', () => {
  const nodes = [
    { id: 'start', type: 'start', next: ['slow', 'meet', 'quick'] },
    { id: 'slow', type: 'wait', durationMs: 1, next: 'meet' },
    { id: 'meet', type: 'assign', set: { met: true }, next: 'done' },
    { id: 'quick', type: 'assign', set: { won: true }, next: 'done' },
    { id: 'done', type: 'end', join: 'first' },
  ];
  const { steps } = runInMemory(programOf({ id: 'race', name: 'Race', nodes }), 'a');
  const statuses = Object.fromEntries(steps.map(({ nodeId, status }) => [nodeId, status]));
  expect(statuses).toMatchObject({ slow: 'TERMINATED', meet: 'SKIPPED', done: 'COMPLETED' });
});
