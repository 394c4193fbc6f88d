import { authorize } from '../../access/ability.js';
import { required } from '../../base/required.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';
import type { Canary } from './canary.js';

/** How the runs of one version went. A figure is null until there is a run to take it from. */
interface Figures {
  runs: number;
  completed: number;
  failed: number;
  failureRate: number | null;
  p50DurationMs: number | null;
  p95DurationMs: number | null;
  meanTokens: number | null;
  meanCostUsd: number | null;
}

/** The runs of both versions since the canary was published. Forks are left out, since they reuse results for free. */
export async function compareCanary(ctx: RequestContext, canary: Canary): Promise<{ canary: Figures; live: Figures }> {
  const { workspaceId, versionId, liveVersionId } = canary;
  // With no starter named, the right to read only one's own runs does not do.
  authorize(ctx.actor, 'read', 'Run', { workspaceId });
  const figuresOf = (id: string) => loadFigures(ctx, { versionId: id, sinceVersionId: versionId });
  const [ofCanary, ofLive] = await Promise.all([figuresOf(versionId), figuresOf(liveVersionId)]);
  return { canary: ofCanary, live: ofLive };
}

// It reads only what a run's summary keeps, so retention takes nothing from it before the run itself goes.
const loadFigures = defineLoader<{ versionId: string; sinceVersionId: string }, Figures>(async (_, tx, asked) => {
  const rows = await tx.$queryRaw<Figures[]>`
    SELECT figures.*, failed / nullif(completed + failed, 0) AS "failureRate"
    FROM unnest(
      ${asked.map(({ versionId }) => versionId)}::text[], ${asked.map(({ sinceVersionId }) => sinceVersionId)}::text[]
    ) WITH ORDINALITY asked (version_id, since_id, place), LATERAL (
      SELECT
        count(*)::float AS runs,
        count(*) FILTER (WHERE status = 'COMPLETED')::float AS completed,
        count(*) FILTER (WHERE status = 'FAILED')::float AS failed,
        percentile_disc(0.5) WITHIN GROUP (ORDER BY duration) AS "p50DurationMs",
        percentile_disc(0.95) WITHIN GROUP (ORDER BY duration) AS "p95DurationMs",
        avg(input_tokens + output_tokens) FILTER (WHERE judged) AS "meanTokens",
        CASE WHEN bool_and(cost_usd IS NOT NULL) FILTER (WHERE judged) THEN avg(cost_usd) FILTER (WHERE judged) END
          AS "meanCostUsd"
      FROM runs, LATERAL (
        SELECT
          status IN ('COMPLETED', 'FAILED') AS judged,
          CASE WHEN status = 'COMPLETED' THEN (extract(epoch FROM finished_at - started_at) * 1000)::float END AS duration
      ) outcome
      WHERE program_id = (SELECT program_id FROM versions WHERE id = asked.version_id)
        AND created_at >= (SELECT published_at FROM versions WHERE id = asked.since_id)
        AND forked_run_id IS NULL AND record_scope IS NULL
    ) figures ORDER BY place`;
  return asked.map((_key, index) => required(rows[index]));
});
