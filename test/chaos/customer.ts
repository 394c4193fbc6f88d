import { setTimeout as delay } from 'node:timers/promises';
import type { Cluster } from './cluster.js';
import type { Order } from './plan.js';

const PAUSE_MS = 500;

/** What a caller learnt of its run. */
export interface Witness {
  order: Order;
  runId?: string;
  events: { sequence: number; type: string }[];
  /** Why its subscription ended early, each time that the server was alive. */
  breaks: string[];
  /** The server has said that the run is cancelled. */
  cancelled?: boolean;
  result?: { status: string; output: unknown; error: unknown };
  /** The latest request that failed. */
  trouble?: string;
}

/** Starts a run, follows it live, and decides or cancels it. A request that fails is repeated, as a real caller's is. */
export async function seeThrough(witness: Witness, { weft, workflows, cluster, signal }: Surroundings) {
  const { ticket, kind, approved, cancelAtEvent } = witness.order;

  async function insist(request: (server) => Promise<unknown>) {
    for (;;) {
      try {
        return await request(await cluster.serving());
      } catch (error) {
        witness.trouble = error.message;
        await delay(PAUSE_MS, undefined, { signal });
      }
    }
  }

  const run = await insist(() => workflows[kind].start({ ticket }, { idempotencyKey: ticket }));
  witness.runId = run.id;

  async function decide() {
    for (const { id } of (await run.read('pendingApprovals { id }')).pendingApprovals) {
      await weft.mutate('approvalDecide', { approvalId: id, approved });
    }
  }

  async function cancel() {
    const payload = await weft.attempt('runCancel', { runId: run.id }, 'run { status }');
    witness.cancelled = payload.run?.status === 'CANCELLED';
  }

  await insist(async (server) => {
    const after = witness.events.at(-1)?.sequence ?? 0;
    let heard = false;
    try {
      for await (const { sequence, type, nodeId } of run.follow({ after, selection: 'sequence type nodeId' })) {
        heard = true;
        witness.events.push({ sequence, type });
        if (sequence === cancelAtEvent) await insist(cancel);
        if (type === 'STEP_WAITING' && nodeId === 'review') await insist(decide);
      }
    } catch (error) {
      if (heard && !server.signal && !signal.aborted) witness.breaks.push(error.message);
      throw error;
    }
  });
  witness.result = await insist(() => run.read('status output error { code message }'));
}

interface Surroundings {
  weft;
  workflows;
  cluster: Cluster;
  signal: AbortSignal;
}
