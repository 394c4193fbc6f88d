import PQueue from 'p-queue';
import { StepError } from '../../../base/errors.js';
import type { Limits } from '../../../base/limits.js';
import { createWorkerPool } from '../../../base/worker-pool.js';
import { type Document, type Extraction, outOfMemory } from './document.js';

/** Turns documents into text in other threads, so that no document can stall or exhaust the process. */
export interface TextReader {
  /** `load` is called once a thread is free, so the documents that wait take no memory. */
  read(load: () => Promise<Omit<Document, 'limits'>>, signal: AbortSignal): Promise<string>;
  close(): Promise<void>;
}

const THREADS = 2;
const MEMORY_CHECK_MS = 100;

export function createTextReader(limits: Limits): TextReader {
  const turns = new PQueue({ concurrency: THREADS });
  const pool = createWorkerPool<Document, Extraction>(new URL('./worker.js', import.meta.url), {
    maxThreads: THREADS,
    resourceLimits: { maxOldGenerationSizeMb: limits.documentMemoryBytes / 2 ** 20 },
  });
  const outOfTime = () =>
    new StepError(
      'LIMIT_EXCEEDED',
      `Reading the file takes more than the limit of ${limits.documentMs} ms (WEFT_LIMIT_DOCUMENT_MS).`,
      {
        hint: 'Split it into smaller files.',
      },
    );

  async function extract(document: Document, signal: AbortSignal): Promise<Extraction> {
    const overLimit = new AbortController();
    const timer = setTimeout(() => overLimit.abort(outOfTime()), limits.documentMs);
    // A thread's limit covers only its heap. The buffers that a PDF inflates into show only in the process's size.
    const ceiling = process.memoryUsage.rss() + THREADS * limits.documentMemoryBytes;
    const watch = setInterval(
      () => process.memoryUsage.rss() > ceiling && overLimit.abort(outOfMemory(limits)),
      MEMORY_CHECK_MS,
    );
    try {
      return await pool.run(document, AbortSignal.any([signal, overLimit.signal]));
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory(limits) : error;
    } finally {
      clearTimeout(timer);
      clearInterval(watch);
    }
  }

  return {
    async read(load, signal) {
      const result = await turns.add(async () => extract({ ...(await load()), limits }, signal), { signal });
      if ('text' in result) return result.text;
      throw new StepError(result.code, result.message, { hint: result.hint });
    },
    close: () => pool.close(),
  };
}
