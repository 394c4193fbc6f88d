/**
 * A run's life. PostgreSQL has all of it, and a worker only ever holds a copy that it may lose at any moment.
 * `docs/architecture.md` follows a run through these files, and `docs/guarantees.md` draws its states.
 *
 * - Whatever takes a `tx` is part of its caller's commit, with the job that it needs. It authorises nothing.
 * - A run's status changes, and its events are numbered, only under its row lock. A final status never changes.
 * - Claiming or ending a run raises its epoch, and a hold can commit only in the epoch that it claimed.
 * - Nothing leaves the process before the commit that says it may have.
 */
import type { StepError } from '../base/errors.js';
import type { Json } from '../base/json.js';
import type { Transaction, Wait } from '../db/database.js';
import { type TurnRequest, startTurn } from './chat/start-turn.js';
import { cancelRun } from './finish.js';
import { type ForkRequest, forkRun } from './forks/fork.js';
import { Programs } from './programs.js';
import type { EngineOptions } from './services.js';
import { type RunRequest, startRun } from './start.js';
import { sweepChore } from './sweep.js';
import { Masks } from './trace/masking/masks.js';
import { type WaitKey, answerWait, errorAnswer } from './waits.js';
import { type Worker, startWorker } from './worker.js';

export type Engine = ReturnType<typeof createEngine>;

export function createEngine(options: EngineOptions) {
  const programs = new Programs(options.language);
  const masks = new Masks(programs);
  const services = { ...options, masks, programs };
  let worker: Worker | undefined;
  return {
    programs,
    masks,
    startRun: (tx: Transaction, request: RunRequest) => startRun(services, tx, request),
    /** For a transaction that starts one run, and ends before the worker stops: this process may begin it at once. */
    startRunEagerly: (tx: Transaction, request: RunRequest) => startRun(services, tx, request, worker),
    startTurn: (tx: Transaction, request: TurnRequest) => startTurn(services, tx, request),
    forkRun: (tx: Transaction, request: ForkRequest) => forkRun(services, tx, request),
    cancelRun: (tx: Transaction, runId: string) => cancelRun(services, tx, runId),
    answerWait: (tx: Transaction, wait: WaitKey, result: Json) => answerWait(services, tx, wait, { result }),
    failWait: (tx: Transaction, wait: Wait, error: StepError) => answerWait(services, tx, wait, errorAnswer(error)),
    work: () => (worker = startWorker(services)),
    sweep: sweepChore(services),
  };
}
