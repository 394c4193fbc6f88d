/**
 * How a consumer's room is divided. It has twice its capacity in places, and a tenant may take one more while it holds
 * fewer than are free. So a tenant alone gets the whole capacity, busy tenants tend to equal shares, and places are
 * left for one who comes later.
 */
export class Shares {
  #free: number;
  readonly #taken = new Map<string, number>();

  constructor(capacity: number) {
    this.#free = 2 * capacity;
  }

  takenBy(tenantId: string): number {
    return this.#taken.get(tenantId) ?? 0;
  }

  roomFor(tenantId: string): number {
    return Math.max(0, Math.ceil((this.#free - this.takenBy(tenantId)) / 2));
  }

  take(tenantId: string): void {
    this.#free--;
    this.#taken.set(tenantId, this.takenBy(tenantId) + 1);
  }

  release(tenantId: string): void {
    this.#free++;
    const taken = this.takenBy(tenantId) - 1;
    if (taken > 0) this.#taken.set(tenantId, taken);
    else this.#taken.delete(tenantId);
  }
}
