import { StepError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Answer } from '../../compiler/host.js';
import type { Packer } from '../../db/blobs.js';
import type { Run, Transaction, Wait } from '../../db/database.js';
import type { ChildRequest, WaitRequest } from '../../nodes/node-type.js';
import { startChild } from '../children.js';
import { closeWaits } from '../finish.js';
import type { StepRecord } from '../journal/batch.js';
import type { EngineServices } from '../services.js';
import { unpackAll } from '../unpack-all.js';
import type { WaitAnswer } from '../waits.js';

/** PostgreSQL cannot read the way that JavaScript writes a year after 9999. */
const LATEST_DEADLINE = new Date('9999-12-31');

/** The waits of one held run, and the changes to their rows that the next commit makes. */
export class OpenWaits {
  /** By step number. */
  readonly #open: Map<number, Wait>;
  readonly #unstored = new Map<Wait, ChildRequest | undefined>();
  #closed: Wait[] = [];

  constructor(
    private readonly services: EngineServices,
    private readonly run: Run,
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

  open({ number, nodeId }: StepRecord, { kind, dueAt, child }: WaitRequest): void {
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
    this.#unstored.set(wait, child);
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
    if (opened.length > 0) await tx.wait.createMany({ data: opened.map(([wait]) => wait) });
    for (const [wait, child] of opened) if (child) await startChild(this.services, tx, this.run, wait, child);
  }

  /** The answers of those waits that have ended. Each is given once, and its row closes with the task that takes it. */
  async takeAnswers(tx: Transaction, waits: Wait[]): Promise<Answer[]> {
    const ended = waits.filter((wait) => wait.status !== 'OPEN' && this.#open.get(wait.stepNumber)?.id === wait.id);
    const valueOf = await unpackAll(
      tx,
      ended.map((wait) => wait.answer),
      this.packer,
    );
    for (const wait of ended) this.close(wait.stepNumber);
    return ended.map(({ stepNumber, answer }) => answerOf(stepNumber, valueOf<WaitAnswer>(answer)));
  }
}

function answerOf(step: number, answer: WaitAnswer | undefined): Answer {
  if (!answer) return { step, kind: 'overdue' };
  if ('result' in answer) return { step, kind: 'result', result: answer.result, idempotent: true };
  const { code, message, hint } = answer.error;
  // Whatever answered is out of sight, so the node's `retry` alone decides whether to ask again.
  const error = new StepError(code, message, { hint: hint ?? undefined, retryable: true });
  return { step, kind: 'error', error, idempotent: true };
}
