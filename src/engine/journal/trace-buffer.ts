import type { Clock } from '../../base/clock.js';
import type { Json } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { StepEnd, StepOutcome, StepPlace, Trace } from '../../compiler/host.js';
import type { Program } from '../../compiler/program.js';
import type { LiveStep } from '../../compiler/run-state.js';
import type { EventType } from '../../db/database.js';
import type { Usage } from '../../nodes/ports.js';
import { NO_USAGE, addUsage } from '../../nodes/usage.js';
import type { Batch, TracedEvent, TracedStep } from './batch.js';
import { Replies } from './replies.js';

/**
 * Gathers a run's trace between commits. What a task records may be committed only with that task's checkpoint. What a
 * call reports may go at any time, unless that would put it before an earlier event.
 */
export class TraceBuffer implements Trace {
  readonly #unfinished: Map<number, TracedStep>;
  readonly #changed = new Set<TracedStep>();
  readonly #program: Program;
  readonly #replies: Replies;
  #events: TracedEvent[] = [];
  /** How many of the first events need no checkpoint. */
  #reports = 0;
  #usage = new Map<number, Usage>();
  #entries: number;

  constructor(
    private readonly clock: Clock,
    restored: { program: Program; steps: TracedStep[]; entries: number },
  ) {
    this.#unfinished = new Map(restored.steps.map((step) => [step.number, step]));
    this.#entries = restored.entries;
    this.#program = restored.program;
    this.#replies = new Replies(restored.program, restored.steps);
  }

  began(step: StepPlace, mocked: boolean): void {
    const traced = Object.assign(this.#newStep(step), { mocked, startedAt: step.at });
    this.#unfinished.set(step.number, traced);
    this.#change(traced, 'STEP_STARTED', 1);
  }

  attempting(step: LiveStep): void {
    const traced = this.stepOf(step);
    traced.attempts = step.attempts;
    traced.status = 'RUNNING';
    this.#changed.add(traced);
  }

  took(step: LiveStep, input: Json): void {
    const traced = this.stepOf(step);
    traced.input = input;
    traced.inputStored = false;
    this.#changed.add(traced);
  }

  inputOf(step: LiveStep): Json | undefined {
    return this.stepOf(step).input;
  }

  waiting(step: LiveStep): void {
    const traced = this.stepOf(step);
    traced.status = 'WAITING';
    this.#change(traced, 'STEP_WAITING', step.attempts);
  }

  /** The outcome stays on the step until it ends, where the next attempt finds it. */
  retrying(step: LiveStep, outcome: StepOutcome): void {
    const traced = this.stepOf(step);
    if (outcome.error) traced.outcome = outcome;
    this.#countMisfit(traced, outcome);
    const why = outcome.error?.message ?? 'The worker stopped during the call.';
    this.#change(traced, 'STEP_RETRYING', step.attempts, why);
  }

  ended(step: StepPlace, { status, outcome, exit, entry }: StepEnd): void {
    const traced: TracedStep = this.#unfinished.get(step.number) ?? this.#newStep(step);
    this.#unfinished.delete(step.number);
    if (!step.reused) this.#countMisfit(traced, outcome);
    const entryNumber = entry && ++this.#entries;
    Object.assign(traced, { status, outcome, exit, entry, entryNumber, finishedAt: step.at, reused: step.reused });

    const taken = outcome?.branches?.find((branch) => branch.taken);
    if (taken) this.#change(traced, 'BRANCH_TAKEN', step.attempts, taken.when ?? undefined);
    this.#change(traced, 'STEP_FINISHED', step.attempts || undefined);
  }

  stepOf(step: LiveStep): TracedStep {
    return required(this.#unfinished.get(step.number));
  }

  reportText(step: LiveStep, type: EventType, text: string): void {
    const isNext = this.#reports === this.#events.length;
    this.#add(this.stepOf(step), type, step.attempts, text);
    if (isNext) this.#reports = this.#events.length;
  }

  /** Also for a step that has ended. */
  reportUsage({ number }: LiveStep, usage: Usage): void {
    this.#usage.set(number, addUsage(this.#usage.get(number) ?? NO_USAGE, usage));
  }

  /** Everything, for a commit that has a checkpoint. */
  takeAll(): Omit<Batch, 'runningMs'> {
    const steps = [...this.#changed].map((traced) => ({ ...traced }));
    for (const traced of this.#changed) traced.inputStored = traced.input !== undefined;
    this.#changed.clear();
    this.#reports = this.#events.length;
    return { ...this.takeReports(), steps };
  }

  /** What needs no checkpoint. */
  takeReports(): Omit<Batch, 'runningMs'> {
    const batch = { steps: [], events: this.#events.splice(0, this.#reports), usage: this.#usage };
    this.#reports = 0;
    this.#usage = new Map();
    return batch;
  }

  #newStep({ number, position, frame, nodeId, visit, iteration }: StepPlace): TracedStep {
    return {
      number,
      position,
      frame,
      nodeId,
      visit,
      iteration,
      status: 'RUNNING',
      attempts: 0,
      misfits: 0,
      mocked: false,
      entriesSeen: this.#entries,
    };
  }

  /** An attempt that failed and has a result was answered: it is the answer that was refused. */
  #countMisfit(step: TracedStep, outcome: StepOutcome | undefined): void {
    if (!outcome?.error || outcome.output === undefined) return;
    if (this.#program.nodes.get(step.nodeId)?.spec.effect === 'model') step.misfits++;
  }

  #change(step: TracedStep, type: EventType, attempt?: number, text?: string): void {
    this.#changed.add(step);
    this.#add(step, type, attempt, text);
  }

  #add(step: TracedStep, type: EventType, attempt?: number, text?: string): void {
    const event = { type, at: this.clock.now(), step, attempt, text };
    const reply = this.#replies.before(event, step);
    if (reply) this.#events.push(reply);
    this.#events.push(event);
  }
}
