import { NotRunnableHere } from '../../compiler/program.js';
import type { Packer } from '../../db/blobs.js';
import type { Run, Transaction, Wait } from '../../db/database.js';
import { openTurn } from '../chat/open-turn.js';
import type { LoadedProgram } from '../programs.js';
import type { EngineServices } from '../services.js';
import { changeStatus } from '../status.js';
import { reviewWaits, sendAlarm } from '../waits.js';

export interface Claim {
  /** In the epoch that this worker holds. */
  run: Run;
  program: LoadedProgram;
  waits: Wait[];
  /** No worker has had it before, so it has no checkpoint. */
  fresh: boolean;
  /** Its last worker died or froze. */
  takenOver: boolean;
  /** The one that packed its input, if that was in this process: it has the long texts at hand. */
  packer?: Packer;
}

/**
 * Takes an unfinished run from whoever had it, unless there is nothing to do for it: a job only means "look again".
 * The caller holds its row lock.
 */
export async function claimRun(
  services: EngineServices,
  tx: Transaction,
  run: Run,
  { takenOver, ...holding }: Pick<Run, 'heldBy' | 'setbacks'> & Pick<Claim, 'takenOver'>,
): Promise<Claim | undefined> {
  const at = services.clock.now();
  const fresh = run.epoch === 0;
  const waits = fresh ? [] : await reviewWaits(tx, run.id, at);
  if (run.status === 'WAITING' && waits.every((wait) => wait.status === 'OPEN')) {
    // This job may be the alarm itself, come early by another machine's clock.
    if (run.wakeAt) await sendAlarm(services, tx, run, run.wakeAt);
    return undefined;
  }

  const program = await services.programs.load(tx, run.programId);
  // Throwing undoes the claim and hands the job back, so the run stays as it was.
  if (program.lacks.length > 0) {
    const lacks = program.lacks.join(' and ');
    throw new NotRunnableHere(`The run is left for a worker that has ${lacks}. Is a --plugin missing?`);
  }

  const opening = fresh ? await openTurn(tx, run, program) : {};
  if (!opening) return undefined;

  const startedAt = run.startedAt ?? at;
  const data = { ...holding, ...opening, status: 'RUNNING', epoch: run.epoch + 1, startedAt } as const;
  const claimed =
    run.status === 'RUNNING'
      ? await tx.run.update({ where: { id: run.id }, data })
      : changeStatus(tx, run, data, { type: fresh ? 'RUN_STARTED' : 'RUN_RESUMED', at });
  return { run: claimed, program, waits, fresh, takenOver };
}
