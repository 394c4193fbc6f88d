import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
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
  let pool: Promise<Piscina<Task, Result>> | undefined;

  async function start() {
    const { Piscina } = await import('piscina');
    const filename = import.meta.url.endsWith('.ts') ? throughTsx(module) : module.href;
    return new Piscina<Task, Result>({
      filename,
      minThreads: 0,
      idleTimeout: 60_000,
      execArgv: [],
      env: {},
      ...options,
    });
  }

  return {
    async run(task, signal) {
      const threads = await (pool ??= start());
      return threads.run(task, { signal }).catch((error: unknown) => {
        signal.throwIfAborted();
        throw error;
      });
    },
    close: async () => (await pool)?.destroy(),
  };
}

/** Run from its sources, Weft has no `.js` files, and a thread does not inherit whatever compiles the main one's. */
function throughTsx(module: URL): string {
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx/esm/api'));
  const source = `import tsx from ${JSON.stringify(tsx)};
    tsx.register();
    export default (await import(${JSON.stringify(module.href.replace(/\.js$/, '.ts'))})).default;`;
  return `data:text/javascript,${encodeURIComponent(source)}`;
}
