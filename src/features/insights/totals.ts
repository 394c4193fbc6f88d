import { dayOf } from '../../base/clock.js';
import { required } from '../../base/required.js';
import type { Transaction } from '../../db/database.js';
import { DAY_MS, type Window, withRunsOf } from './window.js';

const NO_RUNS = { runs: 0, completed: 0, failed: 0, cancelled: 0, unfinished: 0, knownCostUsd: 0 };

type RunTotals = typeof NO_RUNS & { costUsd: number | null; p50Ms: number | null; p95Ms: number | null };

export interface Totals {
  totals: RunTotals;
  byDay: { day: string; totals: RunTotals }[];
  /** Set if the window has more runs than are read: none that is older counts. */
  truncatedAt: Date | null;
}

type Row = typeof NO_RUNS & { day: number | null; unpriced: number; times: number[] | null; truncatedAt: Date | null };

export async function selectTotals(tx: Transaction, window: Window, mostRuns: number): Promise<Totals> {
  const rows = await tx.$queryRaw<Row[]>`
    ${withRunsOf(window, mostRuns)}
    SELECT day, count(*)::int AS runs,
      count(*) FILTER (WHERE status = 'COMPLETED')::int AS completed,
      count(*) FILTER (WHERE status = 'FAILED')::int AS failed,
      count(*) FILTER (WHERE status = 'CANCELLED')::int AS cancelled,
      count(*) FILTER (WHERE finished_at IS NULL)::int AS unfinished,
      coalesce(sum(cost_usd), 0) AS "knownCostUsd",
      count(*) FILTER (WHERE cost_usd IS NULL)::int AS unpriced,
      percentile_disc(ARRAY[0.5, 0.95]) WITHIN GROUP (ORDER BY round(date_part('epoch', finished_at - created_at) * 1000))
        FILTER (WHERE status IN ('COMPLETED', 'FAILED')) AS times,
      (SELECT min(created_at) FROM newest HAVING count(*) = ${mostRuns}) AS "truncatedAt"
    FROM counted, LATERAL (
      SELECT floor(date_part('epoch', created_at - ${window.from}::timestamptz) / 86400)::int AS day
    ) days
    GROUP BY ROLLUP (day)`;

  const byDay = new Map(rows.map((row) => [row.day, row]));
  const whole = required(byDay.get(null));
  return {
    totals: totalsOf(whole),
    byDay: Array.from({ length: window.days }, (_, index) => ({
      day: dayOf(new Date(window.from.getTime() + index * DAY_MS)),
      totals: totalsOf(byDay.get(index)),
    })),
    truncatedAt: whole.truncatedAt,
  };
}

function totalsOf(row: Row | undefined): RunTotals {
  const counts = row ?? NO_RUNS;
  const [p50Ms = null, p95Ms = null] = row?.times ?? [];
  return { ...counts, costUsd: row?.unpriced ? null : counts.knownCostUsd, p50Ms, p95Ms };
}
