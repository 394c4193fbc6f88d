import type { Json } from '../../base/json.js';
import { isIdempotent } from '../../compiler/call-rules.js';
import type { Answer } from '../../compiler/host.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { LiveStep } from '../../compiler/run-state.js';
import type { Run } from '../../db/database.js';
import type { Ports } from '../../nodes/ports.js';
import type { EngineServices } from '../services.js';
import { CurrentHold, type HoldHandle } from './current-hold.js';
import { type Call, executeCall } from './execute-call.js';
import { sendRequest } from './send-request.js';

/**
 * One worker's calls for one run. A call is launched only once the checkpoint that shows it under way is committed:
 * that is its intent, by which a later worker knows that it may have been made.
 *
 * This worker knows more than that, and keeps it from one hold to the next: which calls it never launched, and of
 * those that may not be repeated, which are under way and what they answered. Each is forgotten with the commit that
 * moves its step on, so there is at most one for each live step.
 */
export class Calls {
  readonly #currentHold = new CurrentHold();
  readonly #ports: Ports;
  /** By step number. */
  readonly #calls = new Map<number, Call>();
  readonly #answered = new Map<number, { attempts: number; answer: Answer }>();
  #unlaunched: Call[] = [];

  constructor(
    private readonly services: EngineServices,
    private readonly run: Run,
  ) {
    this.#ports = services.portsFor(run.tenantId, {
      run,
      retryAcrossHolds: (work) => this.#currentHold.retryAcrossHolds(work),
    });
  }

  get busy(): boolean {
    return this.#calls.size > 0;
  }

  /** Whether it knows anything that another worker could not find out. */
  get remembers(): boolean {
    return this.busy || this.#answered.size > 0;
  }

  /** Begins to serve a hold, and answers for each call that its checkpoint shows under way. */
  recover(hold: HoldHandle, calling: LiveStep[], nodeOf: (step: LiveStep) => PlannedNode): void {
    const attempts = attemptsOf(calling);
    for (const [number, call] of this.#calls) {
      if (attempts.get(number) === call.step.attempts) call.timeouts?.refresh();
      else this.abort(number);
    }
    this.#currentHold.attach(hold);
    this.committed(calling);

    for (const step of calling) {
      const known = this.#answered.get(step.number);
      if (known) hold.onAnswer(known.answer);
      else if (!this.#calls.has(step.number)) {
        const cutOff = { step: step.number, kind: 'cutOff' } as const;
        this.#answer(this.#add(step, nodeOf(step)), async (idempotent) => ({ ...cutOff, idempotent }));
      }
    }
  }

  isIdempotent(node: PlannedNode, input: Json): Promise<boolean> {
    return isIdempotent(node, input, this.#ports);
  }

  /** It is launched by `committed`, and not before. */
  request(step: LiveStep, node: PlannedNode, delayMs?: number): void {
    this.#unlaunched.push(Object.assign(this.#add(step, node), { delayMs }));
  }

  /** A checkpoint is known to be committed, with these steps calling. */
  committed(calling: LiveStep[]): void {
    const attempts = attemptsOf(calling);
    for (const [number, known] of this.#answered) {
      if (attempts.get(number) !== known.attempts) this.#answered.delete(number);
    }
    const calls = this.#unlaunched.filter((call) => this.#isWanted(call));
    this.#unlaunched = [];
    for (const call of calls) this.#answer(call, (idempotent) => this.#make(call, idempotent));
  }

  abort(stepNumber: number): void {
    const call = this.#calls.get(stepNumber);
    this.#calls.delete(stepNumber);
    call?.controller.abort();
  }

  /** Aborts each call as soon as another worker may repeat it. */
  hurry(): void {
    this.#abortRepeatable();
    for (const call of this.#calls.values()) call.hurried = call.idempotent;
  }

  /** The hold is over. What the next one could not repeat goes on. */
  suspend(): void {
    this.#currentHold.detach();
    this.#abortRepeatable();
  }

  /** No hold follows. */
  end(): void {
    for (const number of this.#calls.keys()) this.abort(number);
    this.#currentHold.end();
  }

  #abortRepeatable(): void {
    for (const [number, call] of this.#calls) if (call.idempotent && !call.stepParts?.unsettled) this.abort(number);
  }

  #add(step: LiveStep, node: PlannedNode): Call {
    const call = { step: { ...step }, node, controller: new AbortController() };
    this.#calls.set(step.number, call);
    return call;
  }

  #isWanted(call: Call): boolean {
    return this.#calls.get(call.step.number) === call;
  }

  #answer(call: Call, find: (idempotent: boolean) => Promise<Answer | undefined>): void {
    const { number, attempts } = call.step;
    const run = async () => {
      call.idempotent = await this.#mayRepeat(call);
      const answer = await find(call.idempotent);
      if (!answer || !this.#isWanted(call)) return;
      this.#calls.delete(number);
      if (!call.idempotent) this.#answered.set(number, { attempts, answer });
      this.#currentHold.latest.onAnswer(answer);
    };
    run().catch((error: unknown) => {
      if (!this.#isWanted(call)) return;
      this.abort(number);
      this.#currentHold.latest.onFailure(error);
    });
  }

  /** For a step that waits, it is about sending its request, of which there is none without a callee outside. */
  async #mayRepeat({ step, node }: Call): Promise<boolean> {
    const { config } = node;
    const hold = this.#currentHold.latest;
    if (node.spec.effect === 'wait') return config.idempotent !== false || !hold.callbackOf(step.number);
    return this.isIdempotent(node, hold.trace.inputOf(step) ?? null);
  }

  async #make(call: Call, idempotent: boolean): Promise<Answer | undefined> {
    const { services, run } = this;
    const tokenMask = this.#currentHold.latest.masked ? await this.#maskTokens(call.node) : undefined;
    await services.onFaultPoint?.('beforeCall', run.id);
    // Between holds another worker may have the run, and may have taken the error branch of this very call.
    await this.#currentHold.untilAttached();
    if (!this.#isWanted(call)) return undefined;

    const answer = await (call.node.spec.effect === 'wait'
      ? this.#send(call)
      : executeCall(call, idempotent, {
          services,
          runId: run.id,
          ports: this.#ports,
          currentHold: this.#currentHold,
          tokenMask,
          isWanted: () => this.#isWanted(call),
          onSettled: () => call.hurried && this.abort(call.step.number),
        }));
    await services.onFaultPoint?.('afterCall', run.id);
    return answer;
  }

  /** A call is launched after a commit, so every value that it could repeat is stored by now. */
  async #maskTokens(node: PlannedNode) {
    const { id, tenantId } = this.run;
    const { db, masks } = this.services;
    const found = await this.#currentHold.retryAcrossHolds(() =>
      db.withTenant(tenantId, (tx) => masks.ofRunIds(tx, [id])),
    );
    return found.get(id)?.tokens(node.id);
  }

  #send({ step, node, delayMs, controller: { signal } }: Call): Promise<Answer> {
    const hold = this.#currentHold.latest;
    const input = hold.trace.inputOf(step) ?? null;
    return sendRequest(this.#ports, { step, node, input, wait: hold.callbackOf(step.number), delayMs, signal });
  }
}

function attemptsOf(steps: LiveStep[]): Map<number, number> {
  return new Map(steps.map(({ number, attempts }) => [number, attempts]));
}
