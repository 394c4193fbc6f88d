import type { Clock } from '../base/clock.js';
import type { Logger } from '../base/log.js';
import type { Database, Run } from '../db/database.js';
import type { Language } from '../ir/node-spec.js';
import type { NodeType } from '../nodes/node-type.js';
import type { Ports } from '../nodes/ports.js';
import type { Queue } from '../queue/queue.js';
import type { Programs } from './programs.js';
import type { Masks } from './trace/masking/masks.js';

export interface EngineOptions {
  db: Database;
  queue: Queue;
  language: Language<NodeType>;
  clock: Clock;
  log: Logger;
  portsFor(tenantId: string, caller: { run: Run }): Ports;
}

export interface EngineServices extends EngineOptions {
  programs: Programs;
  masks: Masks;
}
