import type { Clock } from '../base/clock.js';
import type { OnFaultPoint } from '../base/fault-points.js';
import type { Json, JsonObject } from '../base/json.js';
import type { Logger } from '../base/log.js';
import type { Database, Run, Transaction } from '../db/database.js';
import type { Language } from '../ir/node-spec.js';
import type { NodeType } from '../nodes/node-type.js';
import type { Ports } from '../nodes/ports.js';
import type { Queue } from '../queue/queue.js';
import type { WaitKeepers } from './keepers.js';
import type { Observer } from './observer.js';
import type { Programs } from './programs.js';
import type { Masks } from './trace/masking/masks.js';

export interface EngineOptions {
  db: Database;
  queue: Queue;
  language: Language<NodeType>;
  clock: Clock;
  log: Logger;
  observer: Observer;
  keepers: WaitKeepers;
  /** A port does its database work in `retryAcrossHolds`, which tries it again under the next hold if it fails. */
  portsFor(
    tenantId: string,
    caller: { run: Run; retryAcrossHolds<T>(this: void, work: () => Promise<T>): Promise<T> },
  ): Ports;
  onFaultPoint?: OnFaultPoint;
  findCallee(tx: Transaction, tenantId: string, name: string): Promise<Callee>;
}

/** Something registered that answers waits. Finding it and each of its checks may throw a `StepError`. */
interface Callee {
  /** The workflow that answers for it, if one does. */
  workflowId?: string;
  acceptInput(input: JsonObject): JsonObject;
  acceptOutput(output: Json): Json;
}

export interface EngineServices extends EngineOptions {
  programs: Programs;
  masks: Masks;
}
