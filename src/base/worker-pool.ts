import type { Piscina } from 'piscina';

export interface WorkerPool<Task, Result> {
  /** Aborting ends the thread, whatever it is doing, and fails with the signal's reason. */
  run(task: Task, signal: AbortSignal): Promise<Result>;
  close(): Promise<void>;
}

type PoolOptions = ConstructorParameters<typeof Piscina>[0];

/**
 * Threads that run a module's default export. None starts before the first task, and none sees the environment.
 * `module` is spelt as an import is: `new URL('./worker.js', import.meta.url)`.
 */
export function createWorkerPool<Task, Result>(module: URL, options: PoolOptions): WorkerPool<Task, Result> {
  const fromSource = import.meta.url.endsWith('.ts');
  const filename = (fromSource ? new URL('./source-worker.mjs', import.meta.url) : module).href;
  const env = fromSource ? { WEFT_WORKER_SOURCE: module.href.replace(/\.js$/, '.ts') } : {};
  let pool: Promise<Piscina<Task, Result>> | undefined;

  async function start() {
    const { Piscina } = await import('piscina');
    const threads = new Piscina<Task, Result>({ minThreads: 0, idleTimeout: 60_000, execArgv: [], env, ...options });
    // Only a thread that dies between tasks is reported here. It harms no task, and must not end the process.
    return threads.on('error', () => {});
  }

  return {
    async run(task, signal) {
      const threads = await (pool ??= start());
      return threads.run(task, { filename, signal }).catch((error: unknown) => {
        signal.throwIfAborted();
        throw error;
      });
    },
    close: async () => (await pool)?.destroy(),
  };
}
