import { type Actor, operator, tenantIdOf } from '../access/actor.js';
import type { Clock } from '../base/clock.js';
import type { Limits } from '../base/limits.js';
import type { Logger } from '../base/log.js';
import type { Capabilities } from '../capabilities/capabilities.js';
import type { Indexer } from '../capabilities/knowledge/indexer.js';
import type { Database, Transaction } from '../db/database.js';
import { withSystem } from '../db/system.js';
import type { Engine } from '../engine/engine.js';
import type { Language } from '../ir/node-spec.js';
import type { NodeType } from '../nodes/node-type.js';
import type { Quotas } from '../quotas/quotas.js';

/** The parts of one running Weft. */
export interface Services {
  db: Database;
  engine: Engine;
  capabilities: Capabilities;
  indexer: Indexer;
  quotas: Quotas;
  language: Language<NodeType>;
  limits: Limits;
  clock: Clock;
  log: Logger;
  operatorKey?: string;
}

/** The first argument of every feature: who is asking, and what there is to work with. */
export interface RequestContext extends Services {
  actor: Actor;
  /** The caller's address, as limits count it. */
  network?: string;
  /** Aborted once there is no point in holding the answer: the caller has left, or the server is stopping. */
  signal?: AbortSignal;
  /** Sees the actor's tenant alone. Never open one inside another: the embedded database has one connection. */
  transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
}

export function createContext(services: Services, actor: Actor, signal?: AbortSignal): RequestContext {
  return {
    ...services,
    log: services.log.child({ tenantId: actor.tenantId, actorId: actor.id }),
    actor,
    signal,
    transaction: async (work) =>
      actor === operator ? withSystem(services.db, work) : services.db.withTenant(tenantIdOf(actor), work),
  };
}
