import { newId } from '../../base/ids.js';
import { required } from '../../base/required.js';
import type { Answer } from '../../compiler/host.js';
import type { Packer } from '../../db/blobs.js';
import type { Run, Transaction, Wait } from '../../db/database.js';
import { type WaitRequest, calleeOf } from '../../nodes/node-type.js';
import { type Answerer, acceptChildAnswer, findAnswerer } from '../callees.js';
import { type RecordedChild, linkedChild, startChild } from '../children.js';
import { closeWaits } from '../finish.js';
import type { TracedStep } from '../journal/batch.js';
import { byKeeper } from '../keepers.js';
import type { LoadedProgram } from '../programs.js';
import type { EngineServices } from '../services.js';
import { unpackAll } from '../unpack-all.js';
import { type StoredAnswer, type WaitAnswer, stepErrorOf, storeAnswer } from '../waits.js';

/** PostgreSQL cannot read the way that JavaScript writes a year after 9999. */
const LATEST_DEADLINE = new Date('9999-12-31');

type Opening = { step: TracedStep; request: WaitRequest; recorded?: RecordedChild };

/** The waits of one held run, and the changes to their rows that the next commit makes. */
export class OpenWaits {
  /** By step number. */
  readonly #open: Map<number, Wait>;
  readonly #unstored = new Map<Wait, Opening>();
  #closed: Wait[] = [];

  constructor(
    private readonly services: EngineServices,
    private readonly run: Run,
    private readonly program: LoadedProgram,
    private readonly packer: Packer,
    stored: Wait[],
  ) {
    this.#open = new Map(stored.map((wait) => [wait.stepNumber, wait]));
  }

  get nextDueAt(): Date | undefined {
    let next: Date | undefined;
    for (const { dueAt } of this.#open.values()) if (dueAt && (!next || dueAt < next)) next = dueAt;
    return next;
  }

  /** The open wait of a step, if it is for someone outside to answer. */
  callbackOf(stepNumber: number): Wait | undefined {
    const wait = this.#open.get(stepNumber);
    return wait?.kind === 'callback' ? wait : undefined;
  }

  open(step: TracedStep, request: WaitRequest, recorded?: RecordedChild): void {
    const { number, nodeId } = step;
    const { kind, dueAt } = request;
    const { id: runId, tenantId } = this.run;
    const wait: Wait = {
      id: newId('wait'),
      tenantId,
      runId,
      stepNumber: number,
      nodeId,
      kind,
      status: 'OPEN',
      dueAt: dueAt && dueAt > LATEST_DEADLINE ? LATEST_DEADLINE : (dueAt ?? null),
      answer: null,
      createdAt: this.services.clock.now(),
    };
    this.#open.set(number, wait);
    this.#unstored.set(wait, { step, request, recorded });
  }

  close(stepNumber: number): void {
    const wait = this.#open.get(stepNumber);
    if (!wait) return;
    this.#open.delete(stepNumber);
    if (!this.#unstored.delete(wait)) this.#closed.push(wait);
  }

  async store(tx: Transaction): Promise<void> {
    const opened = [...this.#unstored];
    const closed = this.#closed;
    this.#unstored.clear();
    this.#closed = [];
    await closeWaits(this.services, tx, closed);
    const answerers = new Map<Wait, Answerer>();
    for (const [wait, opening] of opened) {
      const answerer = await this.#answererOf(tx, opening);
      if (answerer.child || answerer.refusal) wait.kind = 'child';
      answerers.set(wait, answerer);
    }
    if (opened.length > 0) await tx.wait.createMany({ data: [...answerers.keys()] });
    const asked = opened.map(([{ id, kind }, { request }]) => ({ id, kind, terms: request.terms }));
    for (const [keeper, kept] of byKeeper(this.services.keepers, asked)) await keeper.opened(tx, this.run, kept);
    for (const [wait, { child, refusal }] of answerers) {
      if (child) await startChild(this.services, tx, this.run, wait, child);
      if (refusal) await storeAnswer(this.services, tx, wait, refusal);
    }
  }

  /**
   * The answers of those waits that have ended, in the order of their ending, so that a late worker does not let a
   * deadline overtake an answer. Each is given once, and its row closes with the task that takes it.
   */
  async takeAnswers(tx: Transaction, waits: Wait[]): Promise<Answer[]> {
    const ended = waits.filter((wait) => wait.status !== 'OPEN' && this.#open.get(wait.stepNumber)?.id === wait.id);
    const valueOf = await unpackAll(
      tx,
      ended.map((wait) => wait.answer),
      this.packer,
    );
    for (const wait of ended) this.close(wait.stepNumber);
    const answers: Answer[] = [];
    const inOrder = ended
      .map((wait) => ({ wait, stored: valueOf<StoredAnswer>(wait.answer) }))
      .map(({ wait, stored }) => ({ ...wait, stored, at: stored?.at ?? Number(wait.dueAt) }))
      .toSorted((a, b) => a.at - b.at);
    for (const { stepNumber, nodeId, kind, stored } of inOrder) {
      let answer: WaitAnswer | undefined = stored;
      if (answer && kind === 'child') {
        answer = await acceptChildAnswer(this.services, tx, this.run, required(this.program.nodes.get(nodeId)), answer);
      }
      answers.push(answerOf(stepNumber, answer));
    }
    return answers;
  }

  async #answererOf(tx: Transaction, { step, request, recorded }: Opening): Promise<Answerer> {
    const { nodeId, input = null } = step;
    if (request.child) {
      return { child: { ...linkedChild(this.program, this.run, request.child), recordScope: recorded?.recordScope } };
    }
    const node = required(this.program.nodes.get(nodeId));
    // A step with a callee also has timers, between its attempts.
    return request.kind === 'callback' && calleeOf(node.spec)
      ? findAnswerer(this.services, tx, this.run, node, { input, recorded })
      : {};
  }
}

function answerOf(step: number, answer: WaitAnswer | undefined): Answer {
  if (!answer) return { step, kind: 'overdue' };
  if ('result' in answer) return { step, kind: 'result', result: answer.result, idempotent: true };
  return { step, kind: 'error', error: stepErrorOf(answer.error), idempotent: true };
}
