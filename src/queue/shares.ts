/**
 * How a consumer's room is divided. It has twice its capacity in places, and a tenant may take one more while it holds
 * fewer than are free. So a tenant alone gets the whole capacity, busy tenants tend to equal shares, and places are
 * left for one who comes later.
 */
export class Shares {
  #free: number;
  readonly #held = new Map<string, number>();

  constructor(capacity: number) {
    this.#free = 2 * capacity;
  }

  heldBy(tenantId: string): number {
    return this.#held.get(tenantId) ?? 0;
  }

  roomFor(tenantId: string): number {
    return Math.max(0, Math.ceil((this.#free - this.heldBy(tenantId)) / 2));
  }

  take(tenantId: string): void {
    this.#free--;
    this.#held.set(tenantId, this.heldBy(tenantId) + 1);
  }

  release(tenantId: string): void {
    this.#free++;
    const held = this.heldBy(tenantId) - 1;
    if (held > 0) this.#held.set(tenantId, held);
    else this.#held.delete(tenantId);
  }
}
