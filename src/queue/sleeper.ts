import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

/** Lets one loop sleep until there may be work. Waking it while it is awake cuts its next sleep short. */
export class Sleeper {
  #woken = false;
  #resolve: (() => void) | undefined;

  wake(): void {
    this.#woken = true;
    this.#resolve?.();
  }

  /** Always lets the event loop turn, which the embedded database's statements do not. */
  async sleep(ms: number): Promise<void> {
    if (!this.#woken) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#resolve = resolve;
        timer = setTimeout(resolve, Math.max(0, ms));
      });
      clearTimeout(timer);
    }
    await yieldToEventLoop();
    this.#woken = false;
  }
}
