/**
 * A tick's run commits together with its schedule's next time, under the schedule's row lock. So a tick is taken once
 * however many workers try, and one that is interrupted is still due.
 */
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { decodeJson } from '../../base/json.js';
import type { Schedule, Transaction } from '../../db/database.js';
import { selectFiles } from '../../db/file-rows.js';
import { withSystem } from '../../db/system.js';
import type { Chore } from '../../queue/upkeep.js';
import type { Services } from '../context.js';
import { nextTick } from './cron.js';
import { requireLiveVersion } from './live-version.js';
import { OVERLAP, runKeyOf } from './schedules.js';

/** The ticks that a tenant gets before every other tenant has had its turn. */
const SHARE = 5;
const SET_ASIDE_MS = 5000;

export function scheduleChore(services: Services): Chore {
  const { db, log, clock } = services;
  return {
    name: 'schedules',
    everyMs: 1000,
    async run(signal) {
      // What could not be taken must not hold up the rest. It comes back by itself, since a busy turn may never end.
      const setAside = new Map<string, number>();
      const stillAside = () => [...setAside].flatMap(([id, until]) => (until > clock.now().getTime() ? id : []));
      for (let due; (due = await findDue(services, stillAside())).length > 0;) {
        for (const { tenantId, id } of due) {
          if (signal.aborted) return;
          const taken = await db
            .withTenant(tenantId, (tx) => takeTick(services, tx, id))
            .catch((error) => log.error({ err: error, tenantId, scheduleId: id }, 'A tick failed, and is still due'));
          if (!taken) setAside.set(id, clock.now().getTime() + SET_ASIDE_MS);
        }
      }
    },
  };
}

function findDue({ db, clock }: Services, except: string[]): Promise<{ tenantId: string; id: string }[]> {
  const now = clock.now();
  return withSystem(
    db,
    (tx) => tx.$queryRaw`
      SELECT tenant_id AS "tenantId", id
      FROM (SELECT DISTINCT tenant_id FROM schedules WHERE next_run_at <= ${now}) tenant, LATERAL (
        SELECT id, row_number() OVER (ORDER BY next_run_at) AS place FROM schedules
        WHERE tenant_id = tenant.tenant_id AND next_run_at <= ${now} AND id <> ALL(${except}::text[])
        ORDER BY next_run_at LIMIT ${SHARE}
      ) share
      ORDER BY place`,
  );
}

/** False if someone else has the schedule, or has taken the tick. */
async function takeTick(services: Services, tx: Transaction, id: string): Promise<boolean> {
  const now = services.clock.now();
  // The workflow too: waiting for it later would deadlock with its deletion, which goes on to its schedules.
  const [due] = await tx.$queryRaw<{ tick: Date }[]>`
    SELECT next_run_at AS tick FROM schedules JOIN workflows ON workflows.id = workflow_id
    WHERE schedules.id = ${id} AND next_run_at <= ${now}
    FOR UPDATE OF schedules SKIP LOCKED FOR KEY SHARE OF workflows SKIP LOCKED`;
  if (!due) return false;

  const schedule = await tx.schedule.findUniqueOrThrow({ where: { id } });
  const refusal = await tryToStart(services, tx, schedule, due.tick);
  await tx.schedule.updateMany({
    where: { id },
    data: {
      // From now and not from the tick, so that one run stands for all the ticks that were missed.
      nextRunAt: nextTick(schedule, now),
      tickAt: due.tick,
      tickCode: refusal?.code ?? null,
      tickMessage: refusal?.message ?? null,
      startedAt: refusal ? undefined : due.tick,
    },
  });
  return true;
}

async function tryToStart(
  services: Services,
  tx: Transaction,
  schedule: Schedule,
  tick: Date,
): Promise<{ code: string; message: string } | undefined> {
  if (schedule.overlap === 'SKIP' && schedule.startedAt) {
    const unfinished = await tx.run.count({ where: { ...runKeyOf(schedule, schedule.startedAt), finishedAt: null } });
    if (unfinished > 0) return { code: OVERLAP, message: 'The run of an earlier tick had not finished.' };
  }

  await tx.$executeRaw`SAVEPOINT start`;
  try {
    await start(services, tx, schedule, tick);
    return undefined;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    await tx.$executeRaw`ROLLBACK TO SAVEPOINT start`;
    return { code: error.code, message: error.message.replaceAll('\0', '').toWellFormed() };
  }
}

async function start({ engine, clock }: Services, tx: Transaction, schedule: Schedule, tick: Date): Promise<void> {
  const { id, name, tenantId, workspaceId, workflowId, fileIds } = schedule;
  const run = await engine.startRun(tx, {
    ...runKeyOf(schedule, tick),
    ...(await requireLiveVersion(tx, workflowId, id)),
    tenantId,
    workspaceId,
    trigger: 'SCHEDULE',
    input: decodeJson(schedule.input),
    findFiles: (ids) => selectFiles(tx, ids, { id: { in: fileIds } }),
  });
  const details = { workflowId, versionId: run.versionId, schedule: name, tick: tick.toISOString() };
  await recordAudit({ actor: { id }, clock }, tx, 'run.started', run, details);
}
