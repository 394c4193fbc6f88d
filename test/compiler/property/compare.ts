import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { interpret, passKey, stepKey } from './interpreter.js';

/**
 * Throws unless the language allows the run: its ending, its steps, and the tick at which each began. A trace without
 * ticks is all at tick 0. `ordered` is for graphs whose forks are plain, where the language fixes the order of a list.
 */
export function compare(workflow, run, { ordered }) {
  const { seen, skipped } = readTrace(workflow, run.steps);
  const expected = interpret(workflow, seen);

  const lines = (steps, tickOf) =>
    [...steps]
      .map(([key, step]) => `${key} ${step.status}${step.status === 'TERMINATED' ? '' : ` from ${tickOf(step)}`}`)
      .toSorted();
  assert.deepEqual(
    lines(seen, (step) => step.startedAt),
    lines(expected.steps, (step) => step.at),
  );
  assert.deepEqual(expected.unexcused, [], 'Steps did not finish, and nothing had cut them short');
  if (!expected.stopped)
    assert.deepEqual(
      expected.skipped.filter((key) => !skipped.has(key)),
      [],
      'Skipped steps are missing',
    );
  const all = [...seen];
  for (const { within, at } of expected.deadlines) {
    const late = all.filter(([key, step]) => step.endedAt > at && key.startsWith(within));
    assert.deepEqual(late, [], `Steps went on after tick ${String(at)}`);
  }

  const comparable = ({ status, code, output }) => ({
    status,
    code,
    output: output?.log && !ordered ? { ...output, log: output.log.toSorted() } : output,
  });
  const candidates = expected.outcomes.map(comparable);
  const actual = comparable(run);
  assert.deepEqual(actual, candidates.find((outcome) => isDeepStrictEqual(outcome, actual)) ?? candidates[0]);
  return expected;
}

/** A step in a body belongs to the latest visit of its loop. */
function readTrace(workflow, steps) {
  const loopOf = new Map();
  const index = (nodes, loop?) => {
    for (const node of nodes) {
      loopOf.set(node.id, loop);
      if (node.body) index(node.body.nodes, node.id);
    }
  };
  index(workflow.nodes);

  const latest = new Map();
  const seen = new Map();
  const skipped = new Set();
  for (const step of steps) {
    const { nodeId, iteration, visit, status } = step;
    const loop = latest.get(`${loopOf.get(nodeId)} ${iteration.slice(0, -1)}`);
    const pass = iteration.length === 0 ? '' : passKey(loop, iteration.at(-1));
    if (status === 'SKIPPED') {
      skipped.add(pass + nodeId);
      continue;
    }
    const key = stepKey(pass, nodeId, visit);
    assert.ok(!seen.has(key), `${key} ran twice`);
    seen.set(key, { startedAt: 0, endedAt: 0, number: seen.size, ...step });
    latest.set(`${nodeId} ${iteration}`, key);
  }
  return { seen, skipped };
}
