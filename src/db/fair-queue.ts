import { ensure } from '../base/ensure.js';

/**
 * Hands out the connections of a pool to tenants in turn. The pool alone serves in order of arrival, so that one
 * tenant's 500 runs would stand before each transaction of another. This also bounds their share of the event loop,
 * since nearly all that a run does follows from one of its transactions.
 */
export class FairQueue {
  #free: number;
  /** The first tenant is next, and goes to the back once served. */
  readonly #waiting = new Map<string, (() => void)[]>();

  constructor(connections: number) {
    this.#free = connections;
  }

  async take<T>(tenant: string, work: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => ensure(this.#waiting, tenant, () => []).push(resolve));
    try {
      return await work();
    } finally {
      this.#passOn();
    }
  }

  #passOn(): void {
    const [next] = this.#waiting;
    if (!next) {
      this.#free++;
      return;
    }
    const [tenant, line] = next;
    this.#waiting.delete(tenant);
    line.shift()?.();
    if (line.length > 0) this.#waiting.set(tenant, line);
  }
}
