import { reach } from '../../access/ability.js';
import { type Json, decodeJson } from '../../base/json.js';
import type { AuditEntry, Prisma } from '../../db/database.js';
import { isName, matching } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, invalidCursor, pageSizeOf, toPage } from '../pages.js';

export type { AuditEntry };

interface Filter {
  actorId?: string | null;
  action?: string | null;
  targetId?: string | null;
  workspaceId?: string | null;
  from?: Date | null;
  before?: Date | null;
}

/** Newest first. Each filter has an index that ends in the time and the id, which is also what a cursor holds. */
export async function listAuditEntries(ctx: RequestContext, request: Filter & PageRequest): Promise<Page<AuditEntry>> {
  const { actorId, action, targetId, workspaceId, from, before, after } = request;
  const conditions: Prisma.AuditEntryWhereInput[] = [reach(ctx.actor, 'read', 'AuditEntry')];
  for (const [column, value] of Object.entries({ actorId, action, targetId, workspaceId })) {
    if (typeof value === 'string') conditions.push({ [column]: matching(value) });
  }
  if (from) conditions.push({ at: { gte: from } });
  if (before) conditions.push({ at: { lt: before } });
  if (after) conditions.push(olderThan(after));

  const size = pageSizeOf(ctx, request);
  const entries = await ctx.transaction((tx) =>
    tx.auditEntry.findMany({ where: { AND: conditions }, orderBy: [{ at: 'desc' }, { id: 'desc' }], take: size + 1 }),
  );
  return toPage(entries, size, ({ at, id }) => `${at.getTime()}.${id}`);
}

function olderThan(cursor: string): Prisma.AuditEntryWhereInput {
  const [, time, id] = /^(\d{1,14})\.(\w+)$/.exec(cursor) ?? [];
  if (!isName(id)) invalidCursor();
  const at = new Date(Number(time));
  return { at: { lte: at }, OR: [{ at: { lt: at } }, { id: { lt: id } }] };
}

export function readDetails({ details }: AuditEntry): Json {
  return decodeJson(details);
}
