import type { Prisma, Run } from '../../db/database.js';
import { matching } from '../arguments.js';

export interface RunFilter {
  status?: readonly Run['status'][] | null;
  trigger?: readonly Run['trigger'][] | null;
  version?: string | null;
  draft?: boolean | null;
  child?: boolean | null;
  startedBy?: string | null;
  createdFrom?: Date | null;
  createdBefore?: Date | null;
}

export function whereRunsMatch(filter: RunFilter): Prisma.RunWhereInput {
  const { status, trigger, version, draft, child, startedBy, createdFrom, createdBefore } = filter;
  return {
    ...(status && { status: { in: [...status] } }),
    ...(trigger && { trigger: { in: [...trigger] } }),
    ...(typeof version === 'string' && { program: { version: { number: matching(version) } } }),
    ...(typeof draft === 'boolean' && { versionId: draft ? null : { not: null } }),
    ...(typeof child === 'boolean' && { parentId: child ? { not: null } : null }),
    ...(typeof startedBy === 'string' && { startedBy: matching(startedBy) }),
    createdAt: { gte: createdFrom ?? undefined, lt: createdBefore ?? undefined },
  };
}
