import { newId } from '../../base/ids.js';
import type { Answer } from '../../compiler/host.js';
import type { Packer } from '../../db/blobs.js';
import type { Run, Transaction, Wait } from '../../db/database.js';
import type { WaitRequest } from '../../nodes/node-type.js';
import type { StepRecord } from '../journal/batch.js';
import { unpackAll } from '../unpack-all.js';

/** The waits of one held run, and the changes to their rows that the next commit makes. */
export class OpenWaits {
  /** By step number. */
  readonly #open: Map<number, Wait>;
  readonly #unstored = new Set<Wait>();
  #closed: string[] = [];

  constructor(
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

  open({ number, nodeId }: StepRecord, { kind, dueAt }: WaitRequest, now: Date): void {
    const { id: runId, tenantId } = this.run;
    const wait: Wait = {
      id: newId('wait'),
      tenantId,
      runId,
      stepNumber: number,
      nodeId,
      kind,
      status: 'OPEN',
      dueAt: dueAt ?? null,
      answer: null,
      createdAt: now,
    };
    this.#open.set(number, wait);
    this.#unstored.add(wait);
  }

  close(stepNumber: number): void {
    const wait = this.#open.get(stepNumber);
    if (!wait) return;
    this.#open.delete(stepNumber);
    if (!this.#unstored.delete(wait)) this.#closed.push(wait.id);
  }

  async store(tx: Transaction): Promise<void> {
    const opened = [...this.#unstored];
    const closed = this.#closed;
    this.#unstored.clear();
    this.#closed = [];
    if (opened.length > 0) await tx.wait.createMany({ data: opened });
    if (closed.length > 0) await tx.wait.updateMany({ where: { id: { in: closed } }, data: { status: 'CLOSED' } });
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
    return ended.map(({ stepNumber: step, answer }) =>
      answer ? { step, kind: 'result', result: valueOf(answer) ?? null, idempotent: true } : { step, kind: 'overdue' },
    );
  }
}
