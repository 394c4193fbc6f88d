import { authorize, may, reach } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import { type Json, decodeJson } from '../../base/json.js';
import type { Run, Schedule as ScheduleRow, Transaction } from '../../db/database.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';
import { nextTick } from './cron.js';

/** An input can take megabytes, so it is left out until someone asks for it. */
export type Schedule = Omit<ScheduleRow, 'input'>;
export const omit = { input: true } as const;

interface Tick {
  at: Date;
  outcome: 'STARTED' | 'SKIPPED' | 'REFUSED';
  code: string | null;
  message: string | null;
}

export const OVERLAP = 'PREVIOUS_RUN_UNFINISHED';

const MOST_TICKS = 10;
/** The search for a tick takes time by the day, so a rare expression is not followed for centuries. */
const HORIZON_MS = 10 * 366 * 86_400_000;

function selectSchedule({ actor }: RequestContext, tx: Transaction, id: string): Promise<Schedule | null> {
  return tx.schedule.findFirst({ where: { id: matching(id), AND: reach(actor, 'read', 'Schedule') }, omit });
}

export async function findSchedule(ctx: RequestContext, id: string): Promise<Schedule | null> {
  return may(ctx.actor, 'read', 'Schedule') ? ctx.transaction((tx) => selectSchedule(ctx, tx, id)) : null;
}

/** Holds the row's lock, as a tick does, so a change comes wholly before a tick or wholly after it. */
export async function lockSchedule(ctx: RequestContext, tx: Transaction, scheduleId: string): Promise<Schedule> {
  authorize(ctx.actor, 'edit', 'Schedule');
  const { id, workspaceId } = (await selectSchedule(ctx, tx, scheduleId)) ?? notFound('schedule', 'scheduleId');
  authorize(ctx.actor, 'edit', 'Schedule', { workspaceId });
  await tx.$executeRaw`SELECT FROM schedules WHERE id = ${id} FOR UPDATE`;
  return (await selectSchedule(ctx, tx, id)) ?? notFound('schedule', 'scheduleId');
}

export function listSchedules(
  ctx: RequestContext,
  of: { workspaceId: string } | { workflowId: string },
  { paused = null, ...page }: PageRequest & { paused?: boolean | null },
): Promise<Page<Schedule>> {
  const chosen = paused === null ? of : { ...of, nextRunAt: paused ? null : { not: null } };
  return newestFirst(ctx, page, [chosen, reach(ctx.actor, 'read', 'Schedule')], (tx, query) =>
    tx.schedule.findMany({ ...query, omit }),
  );
}

const loadInput = defineLoader<string, Json>(async (_, tx, ids) => {
  const rows = await tx.schedule.findMany({ where: { id: { in: ids } }, select: { id: true, input: true } });
  const byId = new Map(rows.map(({ id, input }) => [id, decodeJson<Json>(input)]));
  return ids.map((id) => byId.get(id) ?? null);
});

/** It may hold what a trace would mask, so it is only for those who could have written it. */
export async function readInput(ctx: RequestContext, { id, workspaceId }: Schedule): Promise<Json> {
  return may(ctx.actor, 'edit', 'Schedule', { workspaceId }) ? loadInput(ctx, id) : null;
}

export function nextTicksOf(schedule: Schedule, count: number): Date[] {
  if (count < 1 || count > MOST_TICKS) {
    throw new UserError('INPUT_INVALID', `\`count\` must be from 1 to ${MOST_TICKS}.`, 'count');
  }
  const first = schedule.nextRunAt;
  if (first === null) return [];
  const ticks = [first];
  for (let last = first; ticks.length < count && last.getTime() - first.getTime() < HORIZON_MS;) {
    ticks.push((last = nextTick(schedule, last)));
  }
  return ticks;
}

/** A refusal may quote the input, so its message is for those who may read that. */
export function lastTickOf({ actor }: RequestContext, schedule: Schedule): Tick | null {
  const { workspaceId, tickAt: at, tickCode: code } = schedule;
  const message = may(actor, 'edit', 'Schedule', { workspaceId }) ? schedule.tickMessage : null;
  return at && { at, code, message, outcome: code === null ? 'STARTED' : code === OVERLAP ? 'SKIPPED' : 'REFUSED' };
}

/** The unique key of the run that a tick starts. */
export function runKeyOf({ id, workflowId }: Schedule, tick: Date) {
  return { workflowId, startedBy: id, idempotencyKey: tick.toISOString() };
}

export const loadLastRun = defineLoader<Schedule, Run | null>(async ({ actor }, tx, schedules) => {
  const keys = schedules.flatMap((schedule) => (schedule.startedAt ? runKeyOf(schedule, schedule.startedAt) : []));
  const runs =
    keys.length > 0 && may(actor, 'read', 'Run')
      ? await tx.run.findMany({ where: { AND: [{ OR: keys }, reach(actor, 'read', 'Run')] } })
      : [];
  const bySchedule = new Map(runs.map((run) => [run.startedBy, run]));
  return schedules.map(({ id }) => bySchedule.get(id) ?? null);
});
