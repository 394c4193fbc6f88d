import { reach } from '../../access/ability.js';
import type { Prisma, Run } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, invalidCursor, pageSizeOf, toPage } from '../pages.js';
import { type RunFilter, whereRunsMatch } from './run-filter.js';

/** Newest first. It goes by time and not by id, so that one index gives both the order and any window of time. */
export async function listRuns(
  ctx: RequestContext,
  of: { workspaceId: string; workflowId?: string } | { workflowId: string; startedBy: string },
  { filter, ...page }: PageRequest & { filter?: RunFilter | null },
): Promise<Page<Run>> {
  const conditions = [of, whereRunsMatch(filter ?? {}), reach(ctx.actor, 'read', 'Run')];
  const size = pageSizeOf(ctx, page);
  const where = { AND: conditions, ...(page.after && whereOlderThan(page.after)) };
  const runs = await ctx.transaction((tx) =>
    tx.run.findMany({ where, orderBy: [{ createdAt: 'desc' }, { id: 'desc' }], take: size + 1 }),
  );
  return toPage(runs, size, ({ createdAt, id }) => `${createdAt.getTime()}-${id}`);
}

function whereOlderThan(cursor: string): Prisma.RunWhereInput {
  const [, time, id] = /^(\d{1,14})-(\w{1,255})$/.exec(cursor) ?? invalidCursor();
  const at = new Date(Number(time));
  return { createdAt: { lte: at }, OR: [{ createdAt: { lt: at } }, { id: { lt: id } }] };
}
