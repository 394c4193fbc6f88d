import { once, setMaxListeners } from 'node:events';
import PQueue from 'p-queue';
import { createTenant } from '../support/tenant.js';
import type { Evidence } from './audit.js';
import { type Cluster, startCluster } from './cluster.js';
import { type Witness, seeThrough } from './customer.js';
import { planChaos } from './plan.js';
import { startServices } from './services.js';
import { publishWorkflows } from './workflows.js';

/** If every process is up and no run ends for this long, those that are left are stuck. */
const PATIENCE_MS = 120_000;

interface Options {
  seed: number;
  runs: number;
  /** How many runs are under way at once. */
  atOnce: number;
  onFault?: (line: string) => void;
}

/** Drives runs through faults, and gives what the callers, the services and the database saw. */
export async function runChaos(options: Options): Promise<Evidence> {
  const cluster = await startCluster();
  const services = await startServices(options.seed);
  try {
    const weft = await createTenant(cluster);
    await services.register(weft);
    const witnesses = await drive(cluster, weft, options).finally(weft.close);
    // A worker that is still frozen must get its chance to do harm.
    await cluster.recovered();
    const stored = await readStored(cluster);
    return { witnesses, calls: services.calls, ...stored, crashes: cluster.crashes, logs: cluster.logs() };
  } finally {
    await Promise.all([cluster.stop(), services.close()]);
  }
}

async function drive(cluster: Cluster, weft, { seed, runs, atOnce, onFault }: Options): Promise<Witness[]> {
  const workflows = await publishWorkflows(weft);
  const witnesses = planChaos(seed, runs).map((order) => ({ order, events: [], breaks: [] }));
  const stalled = new AbortController();
  const { signal } = stalled;
  setMaxListeners(0, signal);
  const givenUp = once(signal, 'abort');
  const watchdog = setTimeout(
    () => (cluster.calmMs() < PATIENCE_MS ? watchdog.refresh() : stalled.abort()),
    PATIENCE_MS,
  );
  const queue = new PQueue({ concurrency: atOnce }).on('completed', () => watchdog.refresh());

  for (const witness of witnesses) {
    await Promise.race([queue.onEmpty(), givenUp]);
    if (signal.aborted) break;
    for (const fault of witness.order.faults) {
      await cluster.inflict(fault);
      onFault?.(`${fault.kind} before run ${fault.before}, with ${queue.pending} under way`);
    }
    // It fails only once given up, and the audit reports a run that has no result.
    queue.add(() => seeThrough(witness, { weft, workflows, cluster, signal })).catch(() => {});
  }
  await Promise.race([queue.onIdle(), givenUp]);
  clearTimeout(watchdog);
  return witnesses;
}

async function readStored({ select }: Cluster) {
  return {
    runs: await select(
      'SELECT id, root_id AS "rootId", idempotency_key AS ticket, status, last_event AS "lastEvent" FROM runs',
    ),
    steps: await select(
      `SELECT run_id || '-' || number AS key, run_id AS "runId", node_id AS "nodeId", status, attempts,
        error_code AS "errorCode", CASE WHEN error_code IS NOT NULL THEN convert_from(outcome, 'UTF8') END AS outcome
      FROM steps ORDER BY run_id, number`,
    ),
    events: await select(
      `SELECT run_id AS "runId", sequence, type, run_id || '-' || step_number AS step,
        CASE WHEN type = 'STEP_RETRYING' THEN convert_from(text, 'UTF8') END AS why
      FROM events ORDER BY 1, 2`,
    ),
  };
}
