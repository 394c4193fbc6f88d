import type { Limits } from '../base/limits.js';
import type { Logger } from '../base/log.js';
import type { Capability, Database, Run, Transaction } from '../db/database.js';
import type { Ports } from '../nodes/ports.js';
import { modelKind } from './models/model.js';
import { modelsPort } from './models/port.js';
import { createGuard } from './outbound/guard.js';
import { createSend } from './outbound/send.js';
import { type Catalogue, loadCatalogue } from './registry/catalogue.js';
import { createFinders } from './registry/finder.js';
import type { Kind, Reference } from './registry/kind.js';
import { type Registry, createRegistry } from './registry/registry.js';
import { createSealer } from './registry/sealing.js';
import { createVault } from './secrets/vault.js';
import { callTool } from './tools/call-tool.js';
import { toolKind } from './tools/tool.js';

/**
 * What developers register and workflows name. Secrets are decrypted only behind this door, every call leaves through
 * the outbound guard, and whatever comes back is scrubbed. Nothing here authorises: the features do.
 */
export interface Capabilities {
  /** For one hold of a run: the ports read each capability once and keep it. */
  portsFor(tenantId: string, caller?: Caller): Ports;
  registry: Registry;
  loadCatalogue(tx: Transaction, references: readonly Reference[]): Promise<Catalogue>;
  /** Lets one tenant reach the host and port of this URL, from this process. */
  allowEgress(tenantId: string, url: string | URL): void;
  close(): Promise<void>;
}

interface Caller {
  /** The run that calls, if one does. */
  run?: Run;
  /** Stands for its name, whatever else has that name. */
  pinned?: Capability;
}

interface CapabilitiesOptions {
  db: Database;
  secretKey: string;
  egressAllow: readonly string[];
  limits: Limits;
  log: Logger;
}

const kinds: Kind[] = [modelKind, toolKind];

export function createCapabilities({ db, secretKey, egressAllow, limits, log }: CapabilitiesOptions): Capabilities {
  const guard = createGuard(egressAllow);
  const sealer = createSealer(createVault(secretKey), log);
  const finderFor = createFinders(db, sealer);

  return {
    portsFor(tenantId, { pinned } = {}) {
      const find = finderFor(tenantId, pinned);
      const send = createSend(guard, tenantId, limits);
      return {
        models: modelsPort(find, send),
        tools: {
          isIdempotent: async (name) => (await find(toolKind, name)).idempotent,
          call: async (name, input, options) => callTool({ send, limits }, await find(toolKind, name), input, options),
        },
      };
    },
    registry: createRegistry(sealer, kinds, limits),
    loadCatalogue: (tx, references) => loadCatalogue(tx, kinds, references),
    allowEgress: (tenantId, url) => guard.allow(tenantId, new URL(url)),
    close: () => guard.close(),
  };
}
