import { isDeepStrictEqual } from 'node:util';
import { ensure } from '../../src/base/ensure.js';
import type { Witness } from './customer.js';
import type { CountedCall } from './services.js';
import { KINDS } from './workflows.js';

/** `PLACE_N`. */
const RECEIPT = /(r\d+-\w+?)_\d+/g;

export interface Evidence {
  witnesses: Witness[];
  calls: CountedCall[];
  /** As stored, children too. A step's `key` is its `Idempotency-Key`. */
  runs: { id: string; rootId: string | null; ticket: string | null; status: string; lastEvent: number }[];
  steps: {
    key: string;
    runId: string;
    nodeId: string;
    status: string;
    attempts: number;
    errorCode: string | null;
    /** As packed, if it failed. */
    outcome: string | null;
  }[];
  /** `why` is the cause of a retry. */
  events: { runId: string; sequence: number; type: string; step: string | null; why: string | null }[];
  crashes: string[];
  logs: string[];
}

/** What must not happen, each with the cases of it. */
export function audit(evidence: Evidence): Record<string, string[]> {
  const { witnesses, calls, runs, steps, events, crashes, logs } = evidence;
  const runsByTicket = groupBy(runs, ({ ticket }) => ticket);
  const eventsByRun = groupBy(events, ({ runId }) => runId);
  const callsByPlace = [...groupBy(calls, ({ place }) => place)];
  const storedOf = (runId) => (eventsByRun.get(runId) ?? []).map(({ sequence, type }) => ({ sequence, type }));
  const finished = witnesses.filter(({ result }) => result);

  return {
    'Runs lost or doubled': witnesses
      .filter(
        ({ order, runId }) =>
          runId &&
          runsByTicket
            .get(order.ticket)
            ?.map(({ id }) => id)
            .join() !== runId,
      )
      .map(({ runId }) => runId),
    'Runs or steps stuck': [
      ...witnesses.filter(({ result }) => !result).map(({ order, trouble }) => `${order.ticket}: ${trouble}`),
      ...runs.filter(isOpen).map(({ id, status }) => `${id} is ${status}`),
      ...steps.filter(isOpen).map(({ key, status }) => `${key} is ${status}`),
    ],
    // The sweep would hide a lost wake-up.
    'Runs left without a job': logs.filter((line) => line.includes('A run had no job')),
    'Wrong outputs': finished
      .filter((witness) => !endedRight(witness))
      .map(({ order, result }) => `${order.ticket} (${order.kind}): ${JSON.stringify(result)}`),
    'Recorded steps repeated': findRepeatedSteps(evidence),
    'Non-idempotent calls made twice': callsByPlace
      .filter(([, made]) => !made[0].idempotent && made.length > 1)
      .map(([place]) => place),
    'Calls repeated under another key': callsByPlace
      .filter(([, made]) => made.some(({ key }) => key !== made[0].key))
      .map(([place]) => place),
    'Stored streams with a gap or repeat': runs
      .filter((run) => !isOpen(run) && !isWhole(storedOf(run.id), run.lastEvent))
      .map(({ id }) => id),
    'Live streams with a gap or repeat': finished
      .filter((witness) => !isDeepStrictEqual(witness.events, storedOf(witness.runId)))
      .map(({ runId }) => runId),
    'Subscriptions that broke': witnesses.flatMap(({ breaks }) => breaks),
    'Processes that crashed': crashes,
  };
}

function isOpen({ status }) {
  return ['QUEUED', 'RUNNING', 'WAITING'].includes(status);
}

function isWhole(events: Witness['events'], lastEvent: number) {
  const endsOnce = events.findIndex(({ type }) => type === 'RUN_FINISHED') === lastEvent - 1;
  return endsOnce && events.length === lastEvent && events.every(({ sequence }, index) => sequence === index + 1);
}

function endedRight({ order, cancelled, result: { status, output } }: Witness) {
  if (cancelled) return status === 'CANCELLED';
  return status === 'COMPLETED' && fits(output, KINDS[order.kind].output(order));
}

/** Only a payment may be left in doubt. */
function fits(value, expected): boolean {
  if (typeof expected === 'string') {
    return new RegExp(`^${expected}_\\d+$`).test(value) || (expected.includes('-pay') && value === 'OUTCOME_UNKNOWN');
  }
  const names = Object.keys(expected);
  return Object.keys(value ?? {}).length === names.length && names.every((name) => fits(value[name], expected[name]));
}

/** The time of a call proves nothing, since a worker that wakes may send one that it began before it froze. */
function findRepeatedSteps({ witnesses, calls, steps, events }: Evidence): string[] {
  const texts = [...calls.map(({ text }) => text), ...witnesses.map(({ result }) => JSON.stringify(result ?? null))];
  const used = new Set(texts.flatMap((text) => text.match(RECEIPT) ?? []));
  const attempts = new Map(steps.map((step) => [step.key, step.attempts]));
  // The key of a tool round extends its step's.
  const attemptsUnder = (key: string) => attempts.get(key) ?? (key ? attemptsUnder(key.replace(/-?[^-]*$/, '')) : 0);

  return [
    ...[...groupBy([...used], (receipt) => receipt.replace(RECEIPT, '$1')).values()]
      .filter((receipts) => receipts.length > 1)
      .map((receipts) => `${receipts.join(' and ')} were both used`),
    ...[...groupBy(calls, ({ place }) => place)]
      .filter(([, made]) => made.length > attemptsUnder(made[0].key))
      .map(([place]) => `${place} has more calls than attempts`),
    ...[...groupBy(events, ({ step }) => step)]
      .filter(([step, own]) => step && own.slice(0, -1).some(({ type }) => type === 'STEP_FINISHED'))
      .map(([step]) => `${step} went on after it finished`),
  ];
}

function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) ensure(groups, keyOf(item), () => []).push(item);
  return groups;
}
