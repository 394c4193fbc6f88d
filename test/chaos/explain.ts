import type { Evidence } from './audit.js';

/** Enough for a model's messages, which come before its tools. */
const CALL_LENGTH = 1000;

/** The steps and calls of the runs that a finding names, by ticket or by id, and of their children. */
export function explain({ runs, steps, events, calls }: Evidence, finding: string): string[] {
  const tickets = new Set<string | null>(finding.match(/\br\d+\b/g));
  const named = runs.filter(({ id, ticket }) => finding.includes(id) || tickets.has(ticket));
  const roots = new Set(named.map(({ id, rootId }) => rootId ?? id));
  const family = runs.filter(({ id, rootId }) => roots.has(rootId ?? id));

  return [
    ...steps
      .filter(({ runId }) => family.some(({ id }) => id === runId))
      .flatMap(({ key, nodeId, status, attempts, outcome }) => [
        `    ${key} ${nodeId}: ${status}, attempts: ${attempts}`,
        ...events.filter(({ step, why }) => why && step === key).map(({ why }) => `      retried: ${why}`),
        ...(outcome ? [`      failed: ${outcome}`] : []),
      ]),
    ...calls
      .filter(({ place }) => family.some(({ ticket }) => place.startsWith(`${ticket}-`)))
      .map(({ place, text }) => `    call ${place}: ${text.slice(0, CALL_LENGTH)}`),
  ];
}
