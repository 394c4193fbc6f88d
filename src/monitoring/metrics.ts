/**
 * Anyone who reaches the port may scrape, so no label comes from a tenant: each value is a word of Weft's own or the
 * name of a node type that the operator installed. That also bounds the number of series.
 */
import { Counter, Gauge, Histogram, Registry, collectDefaultMetrics } from 'prom-client';
import type { Backlog } from '../queue/backlog.js';

const STEP_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60, 300, 3600, 86_400];

/** Its timers can never be stopped, so all the Wefts of a process share it, from the first scrape on. */
let processRegistry: Registry | undefined;

export type Metrics = ReturnType<typeof createMetrics>;

export function createMetrics() {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name, help, labelNames, registers });
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name, help, labelNames, registers });

  const databaseUp = gauge('weft_database_up', 'Whether the database answered this scrape in time.');
  const depth = gauge('weft_queue_depth', 'Jobs that are due and that no worker has.', 'queue');
  const age = gauge('weft_queue_age_seconds', 'How long the oldest such job has been due.', 'queue');
  const runsFinished = counter('weft_runs_finished_total', 'Runs that this process ended.', 'status');
  // A rate cannot see the first rise of a series that did not exist before.
  for (const status of ['completed', 'failed', 'cancelled']) runsFinished.inc({ status }, 0);

  return {
    runsFinished,
    runsHeld: gauge('weft_runs_held', 'Runs that this process is executing.'),
    takeovers: counter('weft_run_takeovers_total', 'Runs taken over from a worker that lost them.'),
    stepSeconds: new Histogram({
      name: 'weft_step_duration_seconds',
      help: "From a step's start to its end, with its retries and waits.",
      labelNames: ['node_type', 'status'],
      buckets: STEP_SECONDS,
      registers,
    }),
    modelCalls: counter('weft_model_calls_total', 'Calls of models.', 'kind', 'outcome'),
    modelTokens: counter('weft_model_tokens_total', 'Tokens that providers reported.', 'direction'),
    modelCost: counter('weft_model_cost_usd_total', 'The cost of the calls whose price is known.'),

    contentType: registry.contentType,
    /** Without `backlogs`, the queue's series are left out rather than stale. */
    scrape(backlogs: Backlog[] | undefined): Promise<string> {
      databaseUp.set(backlogs ? 1 : 0);
      depth.reset();
      age.reset();
      for (const backlog of backlogs ?? []) {
        depth.set({ queue: backlog.queue }, backlog.depth);
        age.set({ queue: backlog.queue }, backlog.oldestSeconds);
      }
      if (!processRegistry) collectDefaultMetrics({ register: (processRegistry = new Registry()) });
      return Registry.merge([registry, processRegistry]).metrics();
    },
  };
}
