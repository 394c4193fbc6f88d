import { UserError } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import type { Transaction } from '../db/database.js';
import { isName } from './arguments.js';
import type { RequestContext } from './context.js';

const DEFAULT_PAGE_SIZE = 100;

export interface PageRequest {
  first?: number | null;
  after?: string | null;
}

export interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export function defaultPageSize({ pageSize }: Limits): number {
  return Math.min(DEFAULT_PAGE_SIZE, pageSize);
}

export function pageSizeOf({ limits }: RequestContext, { first }: PageRequest): number {
  const size = first ?? defaultPageSize(limits);
  if (size < 0) throw new UserError('INPUT_INVALID', '`first` cannot be negative.', 'first');
  if (size > limits.pageSize) {
    throw new UserError(
      'LIMIT_EXCEEDED',
      `\`first\` is past the page size limit of ${limits.pageSize} (WEFT_LIMIT_PAGE_SIZE).`,
      'first',
    );
  }
  return size;
}

export function invalidCursor(): never {
  throw new UserError('INPUT_INVALID', '`after` must be the `endCursor` of an earlier page.', 'after');
}

/** For a list whose cursor is a number. It is 0 for the first page. */
export function numberAfter({ after }: PageRequest): number {
  if (after && !/^\d{1,9}$/.test(after)) invalidCursor();
  return Number(after ?? 0);
}

/** `rows` holds one more than the page if there is more. */
export function toPage<T>(rows: T[], size: number, cursorOf: (row: T) => string): Page<T> {
  const nodes = rows.slice(0, size);
  const last = nodes.at(-1);
  return { nodes, pageInfo: { hasNextPage: rows.length > size, endCursor: last ? cursorOf(last) : null } };
}

/** Pages by id, which sorts by age, so rows that arrive between two pages shift nothing. */
export async function newestFirst<Where, T extends { id: string }>(
  ctx: RequestContext,
  request: PageRequest,
  conditions: Where[],
  find: (
    tx: Transaction,
    query: { where: { AND: Where[]; id?: { lt: string } }; orderBy: { id: 'desc' }; take: number },
  ) => Promise<T[]>,
): Promise<Page<T>> {
  const size = pageSizeOf(ctx, request);
  const { after } = request;
  if (after && !isName(after)) invalidCursor();
  const where = { AND: conditions, ...(after && { id: { lt: after } }) };
  const rows = await ctx.transaction((tx) => find(tx, { where, orderBy: { id: 'desc' }, take: size + 1 }));
  return toPage(rows, size, (row) => row.id);
}
