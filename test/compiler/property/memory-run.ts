import { StepError } from '../../../src/base/errors.js';
import { Ledger } from '../../../src/compiler/ledger.js';
import { emptyRunState, liveSteps } from '../../../src/compiler/run-state.js';
import { Stepper } from '../../../src/compiler/stepper.js';
import { answer } from './data.js';
import { createRandom } from './random.js';

/**
 * Runs a program with no database. The seed picks which calls and waits end at each tick, and when the process
 * crashes, which leaves only what a commit would have stored.
 */
export function runInMemory(program, seed: string) {
  const random = createRandom(seed);
  const steps = [];
  const entries = [];
  const open = new Map<number, () => object>();
  let tick = 0;
  let ending;
  let crashes = 0;

  const recordOf = ({ number }) => steps[number - 1];
  const record = ({ number, nodeId, iteration, visit }) =>
    (steps[number - 1] ??= { nodeId, iteration, visit, startedAt: tick });
  const host = {
    ledger: new Ledger(program, {}),
    mocks: {},
    sys: {},
    draining: false,
    now: () => new Date(0),
    call: (step) => open.set(step.number, () => toolAnswer(recordOf(step).input)),
    wait: (step, { kind }) => open.set(step.number, () => waitAnswer(kind, recordOf(step).input)),
    release: (step) => open.delete(step.number),
    finish: (how) => (ending = how),
    receive: () => Promise.reject(new Error('The stepper never waits')),
    trace: {
      began: record,
      attempting() {},
      waiting() {},
      retrying() {},
      took: (step, input) => (recordOf(step).input = input),
      inputOf: (step) => recordOf(step).input,
      ended(step, { status, entry }) {
        Object.assign(record(step), { status, endedAt: tick });
        if (entry) entries.push(JSON.stringify([step, entry]));
      },
    },
  };

  let state = emptyRunState();
  let stepper = new Stepper(program, state, host);

  function crash() {
    crashes++;
    state = JSON.parse(JSON.stringify(state));
    host.ledger = new Ledger(program, {});
    for (const [step, entry] of entries.map((text) => JSON.parse(text))) {
      host.ledger.apply(program.nodes.get(step.nodeId), step.frame, step.position, entry);
      if (random.chance(0.1)) host.ledger.keepOnly(state);
    }
    stepper = new Stepper(program, state, host);
    for (const step of liveSteps(state).filter(({ phase }) => phase === 'calling')) {
      stepper.take(step, { step: step.number, kind: 'cutOff', idempotent: true });
    }
  }

  function answerOne() {
    const number = random.pick([...open.keys()]);
    const step = liveSteps(state).find((live) => live.number === number)!;
    stepper.take(step, { step: number, ...open.get(number)!() });
  }

  for (;;) {
    do {
      if (crashes < 5 && random.chance(0.04)) crash();
      if (open.size > 0 && random.chance(0.05)) answerOne();
    } while (stepper.beginNext());
    if (open.size === 0) break;
    tick++;
    answerOne();
  }
  const status = ending && ('error' in ending ? 'FAILED' : 'COMPLETED');
  return { status, output: ending?.output, code: ending?.error?.code, steps, crashes };
}

function toolAnswer(input) {
  const { ok, value } = answer(input);
  if (ok) return { kind: 'result', result: { result: value }, idempotent: true };
  return { kind: 'error', error: new StepError('HTTP_ERROR', 'It answered 400.'), idempotent: true };
}

function waitAnswer(kind, input) {
  if (kind === 'timer') return { kind: 'overdue' };
  return { kind: 'result', result: { approved: answer(input.context).ok }, idempotent: true };
}
