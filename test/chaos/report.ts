import { type Evidence, audit } from './audit.js';
import { explain } from './explain.js';

const CASES_SHOWN = 5;

/** How much happened, which shows whether the faults hit anything. */
export function measure({ witnesses, calls, runs, steps, events, logs }: Evidence): Record<string, number> {
  const count = (items, matches) => items.filter(matches).length;
  const idempotent = calls.filter((call) => call.idempotent);
  const faults = {};
  for (const { kind } of witnesses.flatMap(({ order }) => order.faults)) faults[kind] = (faults[kind] ?? 0) + 1;

  return {
    ...faults,
    'Runs completed': count(witnesses, ({ result }) => result?.status === 'COMPLETED'),
    'Runs cancelled': count(witnesses, ({ result }) => result?.status === 'CANCELLED'),
    'Child runs': count(runs, ({ ticket }) => ticket === null),
    Steps: steps.length,
    Events: events.length,
    Takeovers: count(logs, (line) => line.includes('A run was taken over')),
    'Idempotent calls': idempotent.length,
    'Idempotent calls that were repeats': idempotent.length - new Set(idempotent.map(({ place }) => place)).size,
    'Non-idempotent calls': calls.length - idempotent.length,
    'Steps that ended in OUTCOME_UNKNOWN': count(steps, ({ errorCode }) => errorCode === 'OUTCOME_UNKNOWN'),
  };
}

export function report(evidence: Evidence): { text: string; passed: boolean } {
  const row = (name: string, value: number) => `${name.padEnd(40)}${String(value).padStart(7)}`;
  const findings = Object.entries(audit(evidence));
  const lines = [
    ...Object.entries(measure(evidence)).map(([name, value]) => row(name, value)),
    '',
    ...findings.flatMap(([name, cases]) => [
      `${row(name, cases.length)}  ${cases.length === 0 ? 'ok' : 'FAILED'}`,
      ...cases.slice(0, CASES_SHOWN).flatMap((text) => [`  ${text}`, ...explain(evidence, text)]),
    ]),
  ];
  return { text: lines.join('\n'), passed: findings.every(([, cases]) => cases.length === 0) };
}
