import { createHash } from 'node:crypto';
import { KINDS } from './workflows.js';

const FAULTS = ['SIGKILL', 'SIGSTOP', 'database restart', 'SIGTERM', 'SIGKILL of the server', 'SIGKILL'] as const;
const RUNS_PER_FAULT = 60;
const SHARE_CANCELLED = 0.08;

export type Order = ReturnType<typeof planChaos>[number];
export type Fault = Order['faults'][number];

/** From 0 to below 1. It depends on its names alone, so timing cannot change what a seed chooses. */
export function chance(seed: number, ...names: (string | number)[]): number {
  return (
    createHash('sha256')
      .update([seed, ...names].join())
      .digest()
      .readUInt32BE() /
    2 ** 32
  );
}

/** The runs in the order that they start, each with the faults that come just before it. */
export function planChaos(seed: number, runs: number) {
  const count = Math.max(FAULTS.length, Math.round(runs / RUNS_PER_FAULT));
  const faults = Array.from({ length: count }, (_, index) => {
    const round = Math.floor(index / FAULTS.length);
    const shuffled = FAULTS.map((kind, place) => ({ kind, rank: chance(seed, 'rank', round, place) }));
    return {
      kind: shuffled.toSorted((a, b) => a.rank - b.rank)[index % FAULTS.length].kind,
      // None comes at the very start, where there is nothing to hit yet.
      before: Math.floor((runs * (index + 1 + chance(seed, 'time', index))) / (count + 1)),
      victim: chance(seed, 'victim', index),
      /** From too short to lose a lease, to long enough for a takeover. The first is always the longest. */
      freezeMs: round === 0 ? 16_000 : 2000 + 14_000 * chance(seed, 'freeze', index),
      crash: round % 2 === 0,
    };
  });

  const kinds = Object.keys(KINDS);
  return Array.from({ length: runs }, (_, index) => ({
    ticket: `r${index}`,
    kind: kinds[Math.floor(chance(seed, 'kind', index) * kinds.length)],
    approved: chance(seed, 'approved', index) < 0.7,
    cancelAtEvent: chance(seed, 'cancel', index) < SHARE_CANCELLED ? 1 + (index % 8) : undefined,
    faults: faults.filter(({ before }) => before === index),
  }));
}
