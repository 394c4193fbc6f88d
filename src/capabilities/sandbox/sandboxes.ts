import { StepError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { createWorkerPool } from '../../base/worker-pool.js';
import type { TenantAccess } from '../../db/database.js';
import { type Sandbox, codeDisabled } from '../../nodes/ports/sandbox.js';
import { failureOf } from './failures.js';
import type { Outcome, Task } from './task.js';
import { shareThreads } from './share-threads.js';

/**
 * Runs tenants' JavaScript. Each step gets a QuickJS of its own, compiled to WebAssembly and with no way out but its
 * result and its logs, on a thread that is not the API's.
 */
export interface Sandboxes {
  /** Without a database there is no setting, and code is allowed. */
  portFor(tenantId: string, db?: TenantAccess): Sandbox;
  close(): Promise<void>;
}

/** Enough that QuickJS meets its own stack's end first, and so throws an error that has a line. */
const THREAD_STACK_MB = 32;

export function createSandboxes(limits: Limits): Sandboxes {
  const { codeMs, codeThreads, codeMemoryBytes: memoryBytes, codeLogLength: logLength } = limits;
  const enqueue = shareThreads(codeThreads);
  const pool = createWorkerPool<Task, Outcome>(new URL('./worker.js', import.meta.url), {
    maxThreads: codeThreads,
    resourceLimits: { stackSizeMb: THREAD_STACK_MB },
  });

  async function requireEnabled(db: TenantAccess, id: string): Promise<void> {
    const enabled = await db.withTenant(id, (tx) => tx.tenant.count({ where: { id, codeNodesEnabled: true } }));
    if (!enabled) throw new StepError(codeDisabled.code, codeDisabled.message, { hint: codeDisabled.hint });
  }

  return {
    portFor: (tenantId, db) => ({
      async run(source, input, { signal, timeoutMs = codeMs, onLastLogs }) {
        const timeMs = Math.min(timeoutMs, codeMs);
        const { ending, logs } = await enqueue(tenantId, signal, async () => {
          // Asked only now, so that turning code off also stops the steps that are queued.
          if (db) await requireEnabled(db, tenantId);
          return pool.run({ source, inputJson: JSON.stringify(input), timeMs, memoryBytes, logLength }, signal);
        });
        if (ending.kind === 'returned') return { result: JSON.parse(ending.json) as Json, logs };
        if (logs.length > 0) onLastLogs(logs);
        throw failureOf(ending, timeMs, limits);
      },
    }),
    close: () => pool.close(),
  };
}
