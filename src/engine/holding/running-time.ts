/** Counts the time for which a run does something, and not the time for which it only waits. */
export class RunningTime {
  #since: number | undefined = performance.now();
  #uncommitted = 0;

  constructor(
    private committed: number,
    private readonly limitMs = Infinity,
  ) {}

  get leftMs(): number {
    this.#count();
    return this.limitMs - this.committed - this.#uncommitted;
  }

  /** The time since it was last taken. */
  take(): number {
    this.#count();
    const ms = this.#uncommitted;
    this.committed += ms;
    this.#uncommitted = 0;
    return ms;
  }

  async pausedDuring(waiting: Promise<void>): Promise<void> {
    this.#count();
    this.#since = undefined;
    await waiting;
    this.#since = performance.now();
  }

  #count(): void {
    if (this.#since === undefined) return;
    const now = performance.now();
    this.#uncommitted += now - this.#since;
    this.#since = now;
  }
}
