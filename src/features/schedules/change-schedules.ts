import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import { type Json, encodeJson } from '../../base/json.js';
import type { Transaction } from '../../db/database.js';
import { acceptFieldsAndFiles } from '../../ir/input-files.js';
import { inputFields } from '../../ir/parse.js';
import { requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { selectUsableFiles } from '../files/files.js';
import { requireWorkflow } from '../workflows/workflows.js';
import { type Timing, requireFirstTick } from './cron.js';
import { requireLiveVersion } from './live-version.js';
import { type Schedule, lockSchedule, omit } from './schedules.js';

interface Settings {
  name?: string | null;
  cron?: string | null;
  timeZone?: string | null;
  overlap?: Schedule['overlap'] | null;
  input?: Json;
}

type Target = { scheduleId: string };

export function createSchedule(
  ctx: RequestContext,
  request: Settings & { workflowId: string; cron: string },
): Promise<Schedule> {
  return ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, request.workflowId, 'schedule');
    const timing = { cron: request.cron.trim(), timeZone: request.timeZone ?? 'UTC' };
    const now = ctx.clock.now();
    const data = {
      ...timing,
      id: newId('sch'),
      tenantId: workflow.tenantId,
      workspaceId: workflow.workspaceId,
      workflowId: workflow.id,
      name: requireName(request.name ?? workflow.key, 'name'),
      overlap: request.overlap ?? 'SKIP',
      nextRunAt: requireFirstTick(timing, now),
      ...(await acceptInput(ctx, tx, workflow.id, request.input ?? {})),
      createdBy: ctx.actor.id,
      createdAt: now,
    };
    await requireRoom(ctx, tx, workflow.tenantId);
    const schedule = await tx.schedule.create({ data, omit });
    await audit(ctx, tx, 'schedule.created', schedule);
    return schedule;
  });
}

export function updateSchedule(ctx: RequestContext, request: Settings & Target): Promise<Schedule> {
  return ctx.transaction(async (tx) => {
    const old = await lockSchedule(ctx, tx, request.scheduleId);
    const timing = { cron: request.cron?.trim() ?? old.cron, timeZone: request.timeZone ?? old.timeZone };
    // A tick that is due and not yet taken outlives any other change.
    const retimed = timing.cron !== old.cron || timing.timeZone !== old.timeZone;
    const next = retimed ? tickFromNow(ctx, old, timing) : old.nextRunAt;
    const data = {
      ...timing,
      name: requireName(request.name ?? old.name, 'name'),
      overlap: request.overlap ?? old.overlap,
      nextRunAt: old.nextRunAt && next,
      ...(request.input !== undefined && (await acceptInput(ctx, tx, old.workflowId, request.input ?? {}))),
    };
    const schedule = await tx.schedule.update({ where: { id: old.id }, data, omit });
    await audit(ctx, tx, 'schedule.updated', schedule);
    return schedule;
  });
}

export function setPaused(ctx: RequestContext, { scheduleId }: Target, paused: boolean): Promise<Schedule> {
  return ctx.transaction(async (tx) => {
    const schedule = await lockSchedule(ctx, tx, scheduleId);
    if (paused === (schedule.nextRunAt === null)) return schedule;
    await audit(ctx, tx, paused ? 'schedule.paused' : 'schedule.resumed', schedule);
    const nextRunAt = paused ? null : tickFromNow(ctx, schedule, schedule);
    return tx.schedule.update({ where: { id: schedule.id }, data: { nextRunAt }, omit });
  });
}

export function deleteSchedule(ctx: RequestContext, { scheduleId }: Target): Promise<string> {
  return ctx.transaction(async (tx) => {
    const schedule = await lockSchedule(ctx, tx, scheduleId);
    await audit(ctx, tx, 'schedule.deleted', schedule);
    await tx.schedule.deleteMany({ where: { id: schedule.id } });
    return schedule.id;
  });
}

/** This process's clock may be behind that of the worker which took the last tick, and no tick may come twice. */
function tickFromNow({ clock }: RequestContext, { tickAt }: Schedule, timing: Timing): Date {
  const now = clock.now();
  return requireFirstTick(timing, tickAt && tickAt > now ? tickAt : now);
}

/** It is stored as given, so that each tick takes the defaults of the version that is live by then. */
async function acceptInput(ctx: RequestContext, tx: Transaction, workflowId: string, input: Json) {
  const { programId } = await requireLiveVersion(tx, workflowId);
  const fields = inputFields((await ctx.engine.programs.load(tx, programId)).workflow);
  const findFiles = (ids: string[]) => selectUsableFiles(ctx, tx, ids);
  const { fileIds } = await acceptFieldsAndFiles(fields, input, 'input', ctx.limits, findFiles);
  return { input: encodeJson(input), fileIds };
}

async function requireRoom({ limits }: RequestContext, tx: Transaction, tenantId: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('schedules'), hashtext(${tenantId}))`;
  if ((await tx.schedule.count({ where: { tenantId } })) < limits.schedules) return;
  const message = `The tenant has reached the limit of ${limits.schedules} schedules (WEFT_LIMIT_SCHEDULES).`;
  throw new UserError('LIMIT_EXCEEDED', message);
}

function audit(ctx: RequestContext, tx: Transaction, action: string, schedule: Schedule): Promise<void> {
  const { workflowId, name, cron, timeZone, overlap } = schedule;
  return recordAudit(ctx, tx, action, schedule, { workflowId, name, cron, timeZone, overlap });
}
