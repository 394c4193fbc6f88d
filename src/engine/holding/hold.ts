import { setTimeout as delay } from 'node:timers/promises';
import type { JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import { canMove } from '../../compiler/can-move.js';
import type { Answer, Ending, Host, Received } from '../../compiler/host.js';
import type { Ledger } from '../../compiler/ledger.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { RecordingLookup } from '../../compiler/recorded-step.js';
import { type LiveStep, type RunState, liveSteps } from '../../compiler/run-state.js';
import { invokeGraph } from '../../compiler/state-graph.js';
import type { Statement, Transaction, Wait } from '../../db/database.js';
import type { Chat, WaitRequest } from '../../nodes/node-type.js';
import type { Calls } from '../calls/calls.js';
import type { HoldHandle } from '../calls/current-hold.js';
import { fieldsToKeep } from '../chat/fields.js';
import { finishRun } from '../finish.js';
import { ForkRecordings } from '../forks/fork-recordings.js';
import { showsProgress } from '../journal/batch.js';
import { JournalCheckpointer, runStateOf } from '../journal/journal-checkpointer.js';
import { Journal, type JournalOptions } from '../journal/journal.js';
import { createPartStore } from '../journal/part-store.js';
import { TraceBuffer } from '../journal/trace-buffer.js';
import { setLongTimeout } from '../long-timeout.js';
import type { HoldObserver } from '../observer.js';
import type { EngineServices } from '../services.js';
import { reviewWaits } from '../waits.js';
import { handOverRun, parkRun } from './let-go.js';
import { OpenWaits } from './open-waits.js';
import type { Restored } from './restore.js';
import { RunningTime } from './running-time.js';

/** A deadline this near is waited for in memory, which is cheaper than parking the run and restoring it. */
const LINGER_MS = 1000;
/**
 * A checkpoint lists every call under way, so one commit for each answer would cost their number squared. With this
 * many, answers are left to gather for a moment that grows with their number.
 */
const MANY_CALLS = 100;
const GATHER_MS_PER_CALL = 0.1;

/**
 * One worker's time with one run, from claiming it until it ends, is parked, is handed over, fails or is lost. Its
 * `Holder` uses the methods from `drive` to `fail`, and the graph those of `Host`.
 *
 * - Whatever the graph asks for only changes memory, until `#commitTask` stores it all with the checkpoint.
 * - Every write goes through the journal, and so behind its fence.
 * - After any failure it is never used again, since nobody knows how much of its memory was stored.
 */
export class Hold implements Host {
  readonly ledger: Ledger;
  readonly mocks: JsonObject;
  readonly sys: JsonObject;
  readonly chat?: Chat;
  readonly recordings?: RecordingLookup;
  readonly trace: TraceBuffer;
  draining = false;

  readonly #fork?: ForkRecordings;
  readonly #journal: Journal;
  readonly #checkpointer: JournalCheckpointer;
  readonly #calls: Calls;
  readonly #handle: HoldHandle;
  readonly #waits: OpenWaits;
  readonly #time: RunningTime;
  readonly #failure = new AbortController();
  #answers: Answer[] = [];
  #ending?: Ending;
  #hasLetGo = false;
  /** Its waits are to be read again. */
  #rowsChanged = false;
  #wake?: () => void;
  #observer?: HoldObserver;

  constructor(
    private readonly services: EngineServices,
    private readonly restored: Restored,
    { calls, onProgress }: { calls: Calls; onProgress(this: void): void },
  ) {
    const { run, packer, program } = restored;
    this.ledger = restored.ledger;
    this.mocks = restored.mocks;
    this.chat = restored.chat;
    this.sys = { ...restored.chat?.sys, runId: run.id, userId: run.startedBy };
    this.#fork = restored.recordings && new ForkRecordings(run, program, restored.recordings, () => this.now());
    this.recordings = this.#fork?.find;
    this.trace = new TraceBuffer(services.clock, restored);
    this.#waits = new OpenWaits(services, run, program, packer, restored.waits);
    this.#time = new RunningTime(run.runningMs, program.workflow.limits.timeoutMs);
    const shared = { trace: this.trace, onFailure: (error: unknown) => this.fail(error) };
    const takeRunningMs = () => this.#time.take();
    const onCommit: JournalOptions['onCommit'] = ({ steps, events }) => {
      this.#observer?.stepsChanged(steps);
      if (showsProgress(events)) onProgress();
    };
    this.#journal = new Journal({ ...shared, db: services.db, run, packer, takeRunningMs, onCommit });
    this.#checkpointer = new JournalCheckpointer(services.db, run, restored.checkpoint, (state, store) =>
      this.#commitTask(state, store),
    );
    this.#calls = calls;
    this.#handle = {
      ...shared,
      store: createPartStore(this.#journal, run, packer),
      masked: restored.masked,
      callbackOf: (stepNumber) => this.#waits.callbackOf(stepNumber),
      onReport: () => this.#journal.flush(),
      onAnswer: (answer) => {
        // A request that seems to have failed may have been answered all the same.
        if (answer.kind === 'sent' && answer.error) this.#rowsChanged = true;
        this.#answers.push(answer);
        this.#wake?.();
      },
    };
  }

  /** Runs the graph until the run ends or is let go. */
  async drive(): Promise<void> {
    const { run, program, checkpoint } = this.restored;
    const state = checkpoint && runStateOf(checkpoint.checkpoint);
    const nodeOf = (step: LiveStep) => required(program.nodes.get(this.trace.stepOf(step).nodeId));
    this.#calls.recover(this.#handle, state ? callingSteps(state) : [], nodeOf);
    this.#observer = this.services.observer.holdBegan(this.restored);
    try {
      await this.#fork?.learn((node) => this.#calls.isIdempotent(node, null));
      await invokeGraph(program, {
        runId: run.id,
        host: this,
        checkpointer: this.#checkpointer,
        resume: state !== undefined,
      });
    } finally {
      this.#calls.suspend();
      await this.#journal.settled();
      this.#observer.ended(this.#failure.signal.reason);
      this.#failure.abort();
    }
  }

  /** Puts the answers of these waits, if they have ended, among those that `receive` gives. */
  async takeAnswers(tx: Transaction, waits: Wait[]): Promise<void> {
    const answers = await this.#waits.takeAnswers(tx, waits);
    // Once a wait has ended, it no longer matters what becomes of sending its request.
    const ended = new Set(answers.map(({ step }) => step));
    for (const step of ended) this.#calls.abort(step);
    this.#answers = [...this.#answers.filter(({ step }) => !ended.has(step)), ...answers];
  }

  /** Someone else has changed the run's rows: answered a wait, or cancelled it. */
  lookAgain(): void {
    this.#rowsChanged = true;
    this.#wake?.();
  }

  /** Begins nothing new, and hands the run over once its calls have ended. */
  drain(): void {
    this.draining = true;
    this.#wake?.();
  }

  /** Stops waiting for the calls that the next worker may repeat. */
  hurry(): void {
    this.#calls.hurry();
    this.#wake?.();
  }

  fail(error: unknown): void {
    // By now the calls may serve the next hold.
    if (this.#failure.signal.aborted) return;
    this.#failure.abort(error);
    this.#calls.suspend();
    this.#wake?.();
  }

  now(): Date {
    return this.services.clock.now();
  }

  call(step: LiveStep, node: PlannedNode, delayMs?: number): void {
    this.#calls.request(step, node, delayMs);
  }

  wait(step: LiveStep, request: WaitRequest): void {
    const { scope } = step;
    const recorded = scope === undefined ? undefined : this.#fork?.childOf(scope);
    this.#waits.open(this.trace.stepOf(step), request, recorded);
  }

  release(step: LiveStep): void {
    this.#calls.abort(step.number);
    this.#waits.close(step.number);
  }

  finish(ending: Ending): void {
    this.#ending = ending;
  }

  async receive(block: boolean): Promise<Received | undefined> {
    while (!this.#hasLetGo) {
      this.#failure.signal.throwIfAborted();
      if (this.#rowsChanged || (!this.draining && this.#msToDeadline() <= 0)) {
        await this.#journal.commit((tx) => this.#lookAtWaits(tx));
        continue;
      }
      const timeIsUp = this.#time.leftMs <= 0;
      if (this.#answers.length > 0 || timeIsUp || !block) return { answers: this.#answers.splice(0), timeIsUp };

      if (this.#isIdle()) await this.#journal.commit((tx) => this.#letGo(tx));
      else if (this.#calls.busy) await this.#sleep();
      else await this.#time.pausedDuring(this.#sleep());
    }
    return undefined;
  }

  commit(state: RunState): Promise<void> {
    return this.#checkpointer.saveState(state);
  }

  async #commitTask(state: RunState, storeCheckpoint: Statement): Promise<void> {
    const { run, program, packer } = this.restored;
    const { onFaultPoint } = this.services;
    // Packing a large value takes long, and a transaction that sends nothing for long is ended by the server.
    const end = this.#ending && { ending: this.#ending, outcome: packer.pack(this.#ending) };
    const kept = end && run.turn !== null ? fieldsToKeep(program, this.ledger) : undefined;
    await onFaultPoint?.('beforeCommit', run.id);
    await this.#journal.commitTask(async (tx) => {
      await this.#waits.store(tx);
      // The end of a turn reads its replies, some of which may be in this very commit.
      if (kept) packer.flush(tx);
      if (end) return finishRun(this.services, tx, run, { ...end, kept });
      tx.defer(storeCheckpoint);
      // In the same commit, so that nobody sees an approval of a run that has yet to say that it waits.
      if (this.#isIdle() && !canMove(state)) await this.#letGo(tx);
    });
    await onFaultPoint?.('afterCommit', run.id);
    if (end) return;
    this.#failure.signal.throwIfAborted();
    const calling = callingSteps(state);
    this.#calls.committed(calling);
    if (calling.length >= MANY_CALLS) await delay(calling.length * GATHER_MS_PER_CALL);
  }

  /** Nothing is under way, and nothing is about to be. */
  #isIdle(): boolean {
    return !this.#calls.busy && this.#answers.length === 0 && (this.draining || this.#msToDeadline() > LINGER_MS);
  }

  async #lookAtWaits(tx: Transaction): Promise<void> {
    this.#rowsChanged = false;
    if (!this.draining) await this.takeAnswers(tx, await reviewWaits(tx, this.restored.run.id, this.now()));
  }

  /** Hands the run over or parks it. It is under the run's row lock, so an answer is seen here or sends a job. */
  async #letGo(tx: Transaction): Promise<void> {
    const { run } = this.restored;
    if (this.draining) await handOverRun(this.services, tx, run);
    else {
      await this.takeAnswers(tx, await reviewWaits(tx, run.id, this.now()));
      if (this.#answers.length > 0) return;
      await parkRun(this.services, tx, run, this.#waits.nextDueAt ?? null);
    }
    this.#hasLetGo = true;
  }

  #msToDeadline(): number {
    return (this.#waits.nextDueAt?.getTime() ?? Infinity) - this.now().getTime();
  }

  async #sleep(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      timer = setLongTimeout(resolve, Math.min(this.draining ? Infinity : this.#msToDeadline(), this.#time.leftMs));
    });
    clearTimeout(timer);
  }
}

function callingSteps(state: RunState): LiveStep[] {
  return liveSteps(state).filter((step) => step.phase === 'calling');
}
