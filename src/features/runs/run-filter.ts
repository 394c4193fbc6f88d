import type { Prisma, Run, RunTrigger } from '../../db/database.js';
import { matching } from '../arguments.js';

export interface RunFilter {
  status?: readonly Run['status'][] | null;
  trigger?: readonly RunTrigger[] | null;
  version?: string | null;
  draft?: boolean | null;
  child?: boolean | null;
  startedBy?: string | null;
  createdFrom?: Date | null;
  createdBefore?: Date | null;
}

/**
 * Under row-level security PostgreSQL searches no index by an enum, since comparing two is not marked leakproof. So a
 * rare status is also asked for by what it implies, which a partial index holds. None of these columns changes before
 * a run ends, so no change of status on the way has to write to an index.
 */
const IMPLIED: Record<Run['status'], Prisma.RunWhereInput> = {
  QUEUED: { finishedAt: null },
  RUNNING: { finishedAt: null },
  WAITING: { finishedAt: null },
  COMPLETED: {},
  FAILED: { errorCode: { not: null } },
  CANCELLED: { finishedAt: { not: null }, outcome: null },
};

export function whereRunsMatch(filter: RunFilter): Prisma.RunWhereInput {
  const { status, trigger, version, draft, child, startedBy, createdFrom, createdBefore } = filter;
  return {
    ...(status && whereStatusIn([...new Set(status)])),
    ...(trigger && { trigger: { in: [...trigger] } }),
    ...(typeof version === 'string' && { program: { version: { number: matching(version) } } }),
    ...(typeof draft === 'boolean' && { versionId: draft ? null : { not: null } }),
    ...(typeof child === 'boolean' && { parentId: child ? { not: null } : null }),
    ...(typeof startedBy === 'string' && { startedBy: matching(startedBy) }),
    createdAt: { gte: createdFrom ?? undefined, lt: createdBefore ?? undefined },
  };
}

function whereStatusIn(statuses: Run['status'][]): Prisma.RunWhereInput {
  // Prisma drops an empty OR that is inside an AND.
  if (statuses.length === 0) return { status: { in: [] } };
  return { OR: statuses.map((status) => ({ status, ...IMPLIED[status] })) };
}
