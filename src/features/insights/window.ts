import { Prisma } from '../../db/database.js';
import type { Version } from '../workflows/versions.js';
import type { Workflow } from '../workflows/workflows.js';

export const DAY_MS = 24 * 60 * 60_000;

/** The runs that insights are about: those of a workflow, or of one version, that were created in some UTC days. */
export interface Window {
  workflow: Workflow;
  version: Version | null;
  days: number;
  from: Date;
  to: Date;
}

/**
 * The start of a query. `newest` is the newest runs of the window, read from one range of an index, and `counted` is
 * those of them that no test of a draft has started as children.
 */
export function withRunsOf({ workflow, version, from, to }: Window, most: number): Prisma.Sql {
  const owned = version
    ? Prisma.sql`program_id = ${version.programId}`
    : Prisma.sql`workflow_id = ${workflow.id} AND version_id IS NOT NULL`;
  return Prisma.sql`
    WITH newest AS MATERIALIZED (
      SELECT id, root_id, program_id, status, cost_usd, created_at, finished_at FROM runs
      WHERE ${owned} AND created_at BETWEEN ${from} AND ${to}
      ORDER BY created_at DESC LIMIT ${most}
    ), counted AS (
      SELECT * FROM newest
      WHERE root_id IS NULL OR (SELECT version_id IS NULL FROM runs WHERE runs.id = newest.root_id) IS NOT TRUE
    )`;
}
