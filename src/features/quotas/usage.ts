import { z } from 'zod';
import { reach } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import type { Prisma } from '../../db/database.js';
import { isName, matching } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, invalidCursor, pageSizeOf, toPage } from '../pages.js';

const COLUMNS = { DAY: 'day', WORKSPACE: 'workspaceId', WORKFLOW: 'workflowId', MODEL: 'model' } as const;
const FILTERS = ['tenantId', 'workspaceId', 'workflowId', 'model'] as const;

type Dimension = keyof typeof COLUMNS;
type Column = 'tenantId' | (typeof COLUMNS)[Dimension];

interface UsageRequest extends PageRequest, Partial<Record<(typeof FILTERS)[number] | 'from' | 'to', string | null>> {
  groupBy?: readonly Dimension[] | null;
}

interface UsageTotal extends Record<Exclude<Column, 'tenantId'>, string | null> {
  tenantId: string;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number | null;
  knownCostUsd: number;
}

/** One total for each tenant and each combination of the dimensions asked for, in their order. */
export async function listUsage(ctx: RequestContext, request: UsageRequest): Promise<Page<UsageTotal>> {
  const by: Column[] = ['tenantId', ...new Set(request.groupBy?.map((dimension) => COLUMNS[dimension]))];
  const filters = FILTERS.filter((column) => typeof request[column] === 'string');
  // Which workflows and models a tenant has is its own business, and not the operator's.
  const inside = [...by, ...filters].some((column) => column === 'workflowId' || column === 'model');
  const conditions: Prisma.DailyUsageWhereInput[] = [
    reach(ctx.actor, inside ? 'read' : 'see', 'DailyUsage'),
    { day: { gte: acceptDay(request.from, 'from'), lte: acceptDay(request.to, 'to') } },
    ...filters.map((column) => ({ [column]: matching(request[column] ?? '') })),
    request.after ? following(by, request.after) : {},
  ];
  const size = pageSizeOf(ctx, request);

  const groups = await ctx.transaction((tx) =>
    tx.dailyUsage.groupBy({
      by,
      where: { AND: conditions },
      _sum: { calls: true, inputTokens: true, outputTokens: true, costUsd: true, unpricedCalls: true },
      orderBy: by.map((column) => ({ [column]: 'asc' })) as { tenantId: 'asc' }[],
      take: size + 1,
    }),
  );
  const { nodes, pageInfo } = toPage(groups, size, (group) =>
    by.map((column) => Buffer.from(group[column]).toString('base64url')).join('.'),
  );
  const totals = nodes.map(({ tenantId, day, workspaceId, workflowId, model, _sum: sum }) => ({
    tenantId,
    day: day || null,
    workspaceId: workspaceId || null,
    workflowId: workflowId || null,
    model: model || null,
    calls: sum.calls ?? 0,
    inputTokens: sum.inputTokens ?? 0,
    outputTokens: sum.outputTokens ?? 0,
    costUsd: sum.unpricedCalls ? null : sum.costUsd,
    knownCostUsd: sum.costUsd ?? 0,
  }));
  return { nodes: totals, pageInfo };
}

function acceptDay(day: string | null | undefined, path: string): string | undefined {
  if (day === null || day === undefined) return undefined;
  if (z.iso.date().safeParse(day).success) return day;
  throw new UserError('INPUT_INVALID', `\`${path}\` must be a day, written as 2026-03-31.`, path);
}

/** The rows whose group comes after the cursor's. */
function following(by: Column[], cursor: string): Prisma.DailyUsageWhereInput {
  const values = cursor.split('.').map((part) => Buffer.from(part, 'base64url').toString());
  if (values.length !== by.length || !values.every((value) => value === '' || isName(value))) invalidCursor();
  return {
    OR: by.map((column, place) => ({
      ...Object.fromEntries(by.slice(0, place).map((earlier, index) => [earlier, values[index]])),
      [column]: { gt: values[place] },
    })),
  };
}
