import { type FastifyInstance, fastify } from 'fastify';
import { createServer } from './api/server.js';
import { type Clock, systemClock } from './base/clock.js';
import type { OnFaultPoint } from './base/fault-points.js';
import { defaultLimits } from './base/limits.js';
import { type Logger, createLogger } from './base/log.js';
import { createCapabilities } from './capabilities/capabilities.js';
import { createIndexer } from './capabilities/knowledge/indexer.js';
import { provideTools } from './capabilities/tools/code-tools.js';
import { openDatabase } from './db/open.js';
import { deletionChore } from './engine/deletion/deletion.js';
import { createEngine } from './engine/engine.js';
import { retentionChore } from './engine/retention/retention.js';
import { approvalKeeper } from './features/approvals/keeper.js';
import type { Services } from './features/context.js';
import { scheduleChore } from './features/schedules/ticks.js';
import type * as library from './library/weft.js';
import { createMetrics } from './monitoring/metrics.js';
import { observeModels } from './monitoring/observe-models.js';
import { observeRuns } from './monitoring/observe-runs.js';
import { createProbes } from './monitoring/probes.js';
import { createLanguage } from './nodes/language.js';
import { openQueue } from './queue/queue.js';
import { expiryChore } from './features/members/sweep.js';
import { openQuotas } from './quotas/quotas.js';
import { type Chore, startUpkeep } from './queue/upkeep.js';

/** The library's options, and those that only the CLI and the tests may give. */
export interface AppOptions extends Omit<library.WeftOptions, 'logLevel'> {
  log?: Logger;
  clock?: Clock;
  /** For tests of recovery. No setting of the CLI reaches it. */
  onFaultPoint?: OnFaultPoint;
  /** Told of each SQL statement. */
  onQuery?: Parameters<typeof openDatabase>[1]['onQuery'];
}

/** The library's Weft, with the parts that it keeps to itself. */
export interface App extends library.Weft {
  services: Services;
  /** The periodic work that workers take turns at. */
  chores: Chore[];
  /** Serves only `/healthz`, `/readyz` and `/metrics`, to the very end of a stop, and gives their base URL. */
  listenForProbes(address: { host: string; port: number }): Promise<string>;
  work(options?: { upkeep?: boolean }): void;
}

/** Opens and migrates the database, and wires the parts together. It neither serves nor works until told to. */
export async function createApp(options: AppOptions): Promise<App> {
  const { secretKey, operatorKey, nodeTypes, reducers, onQuery } = options;
  const { egressAllow = [], log = createLogger('info'), clock = systemClock } = options;
  const limits = { ...defaultLimits, ...options.limits };
  const language = createLanguage({ limits, nodeTypes, reducers });
  const provided = provideTools(options.tools ?? [], limits);
  const metrics = createMetrics();
  const { spansUrl } = options;
  const spans = spansUrl ? (await import('./monitoring/spans.js')).startSpans(spansUrl, log) : undefined;

  const db = await openDatabase(options.database, { log, onQuery });
  const quotas = await openQuotas({ db, clock, log });
  let { publicUrl } = options;
  let capabilities, queue;
  try {
    capabilities = createCapabilities({
      db,
      secretKey,
      fallbackSecretKeys: options.fallbackSecretKeys,
      egressAllow,
      provided,
      quotas,
      limits,
      log,
      clock,
      publicUrl: () => publicUrl,
      observeModels: (models) => observeModels(metrics, models),
    });
    queue = await openQueue(db, { runQuotas: quotas.concurrentRuns, log });
  } catch (error) {
    await db.close();
    throw error;
  }
  const engine = createEngine({
    db,
    queue,
    language,
    clock,
    log,
    observer: observeRuns(log, metrics, spans),
    keepers: { approval: approvalKeeper },
    portsFor: (id, caller) => capabilities.portsFor(id, caller),
    onFaultPoint: options.onFaultPoint,
    findCallee: (tx, id, name) => capabilities.findAgent(tx, id, name),
  });
  const indexer = createIndexer({ db, queue, limits, log, portsFor: (id) => capabilities.portsFor(id) });
  const services = { db, engine, capabilities, indexer, quotas, language, limits, clock, log, operatorKey };
  const chores: Chore[] = [
    engine.sweep,
    scheduleChore(services),
    retentionChore({ db, clock, log }),
    expiryChore(services),
    deletionChore({ db, clock, log }),
  ];

  let server: FastifyInstance | undefined;
  let workers: { stop(): Promise<void> }[] | undefined;
  let probeServer: FastifyInstance | undefined;
  let closing: Promise<void> | undefined;
  const addProbes = createProbes({ db, log, metrics, isStopping: () => closing !== undefined });

  const close = async () => {
    await server?.close();
    await Promise.all(workers?.map((worker) => worker.stop()) ?? []);
    await queue.close();
    await capabilities.close();
    await quotas.close();
    await spans?.close();
    await probeServer?.close();
    await db.close();
  };

  return {
    services,
    chores,
    async listen(address) {
      if (!server) addProbes((server = await createServer(services, options.trustedProxies)));
      const url = await server.listen(address);
      publicUrl ??= url;
      return url;
    },
    listenForProbes(address) {
      if (!probeServer) addProbes((probeServer = fastify({ forceCloseConnections: true })));
      return probeServer.listen(address);
    },
    work({ upkeep = true } = {}) {
      workers ??= [engine.work(), indexer.work(), startUpkeep(db, upkeep ? chores : [], log)];
    },
    close: () => (closing ??= close()),
  };
}
