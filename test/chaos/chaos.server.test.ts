import { beforeAll, expect, test } from 'vitest';
import { type Evidence, audit } from './audit.js';
import { runChaos } from './chaos.js';
import { measure, report } from './report.js';

let evidence: Evidence;

beforeAll(async () => {
  evidence = await runChaos({ seed: 1, runs: 120, atOnce: 30 });
}, 600_000);

test('runs of every kind come through kills, a freeze and a restart of the database', () => {
  const { text, passed } = report(evidence);

  expect(passed ? '' : text).toBe('');
  expect(measure(evidence).Takeovers).toBeGreaterThan(0);
});

const completed = ({ witnesses }: Evidence) =>
  witnesses.find(({ order, result }) => order.kind === 'chain' && result.status === 'COMPLETED');
const callOf = (forged: Evidence, node: string) =>
  forged.calls.find(({ place }) => place === `${completed(forged).order.ticket}-${node}`);
const payment = ({ calls }: Evidence) => calls.find(({ idempotent }) => !idempotent);
const stepEnd = ({ events }: Evidence) => events.find(({ type }) => type === 'STEP_FINISHED');

test.for<[string, string, (forged: Evidence) => unknown]>([
  [
    'a missing run',
    'Runs lost or doubled',
    (forged) => (forged.runs = forged.runs.filter((run) => run.ticket !== 'r0')),
  ],
  ['an unfinished run', 'Runs or steps stuck', (forged) => (forged.runs[0].status = 'RUNNING')],
  ["another run's receipt", 'Wrong outputs', (forged) => (completed(forged).result.output.first = 'r999-first_1')],
  ['a cancel that did not hold', 'Wrong outputs', (forged) => (completed(forged).cancelled = true)],
  ['a result that changed', 'Recorded steps repeated', (forged) => (completed(forged).result.output.first += '0')],
  [
    'calls with no attempt',
    'Recorded steps repeated',
    (forged) => forged.calls.push(...Array(20).fill(callOf(forged, 'first'))),
  ],
  ['a step that ends twice', 'Recorded steps repeated', (forged) => forged.events.push(stepEnd(forged))],
  ['a second payment', 'Non-idempotent calls made twice', (forged) => forged.calls.push(payment(forged))],
  [
    'a new key',
    'Calls repeated under another key',
    (forged) => forged.calls.push({ ...callOf(forged, 'first'), key: 'new' }),
  ],
  ['an event not stored', 'Stored streams with a gap or repeat', (forged) => forged.events.shift()],
  ['an event not heard', 'Live streams with a gap or repeat', (forged) => completed(forged).events.splice(2, 1)],
])('the audit notices %s', ([, finding, forge]) => {
  const forged = structuredClone(evidence);

  forge(forged);

  expect(audit(forged)[finding]).not.toEqual([]);
});

test('the report shows the attempts, errors and calls of a run that fails a check', () => {
  const forged = structuredClone(evidence);
  const witness = completed(forged);
  const step = forged.steps.find(({ runId, nodeId }) => runId === witness.runId && nodeId === 'first');
  witness.result.output.first = 'HTTP_ERROR';
  Object.assign(step, { status: 'FAILED', attempts: 2, outcome: 'Status 500' });
  forged.events.find((event) => event.step === step.key).why = 'The connection was cut';

  const { text } = report(forged);

  expect(text).toContain(`${step.key} first: FAILED, attempts: 2\n      retried: The connection was cut`);
  expect(text).toContain('failed: Status 500');
  expect(text).toContain(`call ${witness.order.ticket}-first: /look`);
});
