/** Lets one loop sleep until there may be work. A ring while it is awake cuts its next sleep short, so none is lost. */
export class Alarm {
  #rung = false;
  #wake: (() => void) | undefined;

  ring(): void {
    this.#rung = true;
    this.#wake?.();
  }

  /** Always lets the event loop turn, which the embedded database's statements do not. */
  async sleep(ms: number): Promise<void> {
    if (!this.#rung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, Math.max(0, ms));
      });
      clearTimeout(timer);
    }
    await new Promise((resolve) => setImmediate(resolve));
    this.#rung = false;
  }
}
