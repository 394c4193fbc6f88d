import type { Clock } from '../base/clock.js';
import { StepError } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import type { Logger } from '../base/log.js';
import type { Capability, Database, Run, Transaction } from '../db/database.js';
import type { CallOptions, Ports } from '../nodes/ports.js';
import { type FileLinks, createFileLinks } from './files/links.js';
import { createFilesPort } from './files/port.js';
import { createTextReader } from './files/text/reader.js';
import { knowledgeBaseKind } from './knowledge/base.js';
import { knowledgePort } from './knowledge/port.js';
import { type Offer, listTools } from './mcp/list-tools.js';
import { type McpServerDefinition, mcpServerKind } from './mcp/server-kind.js';
import { modelKind } from './models/model.js';
import { modelsPort } from './models/port.js';
import { createGuard } from './outbound/guard.js';
import { createSend } from './outbound/send.js';
import { type Catalogue, loadCatalogue } from './registry/catalogue.js';
import { createFinders } from './registry/finder.js';
import type { Kind, Provided, Reference } from './registry/kind.js';
import { type Registry, createRegistry } from './registry/registry.js';
import { createSealer } from './registry/sealing.js';
import { createSandboxes } from './sandbox/sandboxes.js';
import { type Signer, createSigner } from './secrets/signer.js';
import { createVault } from './secrets/vault.js';
import { toolsPort } from './tools/port.js';
import { toolKind } from './tools/tool-kind.js';

/**
 * What developers register and workflows name. Secrets are decrypted only behind this door, every call leaves through
 * the outbound guard, and whatever comes back is scrubbed. Nothing here authorises: the features do.
 */
export interface Capabilities {
  /** For one hold of a run: the ports read each capability once and keep it. */
  portsFor(tenantId: string, caller?: Caller): Ports;
  registry: Registry;
  /** The global capabilities that come with the code, as the rows that they would have. */
  provided: readonly Capability[];
  signer: Signer;
  fileLinks: FileLinks;
  /** Where outside services reach Weft, with no slash at the end. Fails the step if this process does not know. */
  publicUrl(): string;
  loadCatalogue(tx: Transaction, references: readonly Reference[]): Promise<Catalogue>;
  /** Asks an MCP server for its tools, on a tenant's behalf. */
  listMcpTools(
    tenantId: string,
    server: McpServerDefinition,
    options: CallOptions & { global: boolean },
  ): Promise<Offer>;
  /** Lets one tenant reach the host and port of this URL, from this process. */
  allowEgress(tenantId: string, url: string | URL): void;
  close(): Promise<void>;
}

interface Caller {
  /** The run that calls, if one does. */
  run?: Run;
  /** Who is trying a capability, if someone is. */
  actorId?: string;
  /** Stands for its name, whatever else has that name. */
  pinned?: Capability;
}

interface CapabilitiesOptions {
  db: Database;
  secretKey: string;
  publicUrl(): string | undefined;
  egressAllow: readonly string[];
  provided: readonly Provided[];
  limits: Limits;
  clock: Clock;
  log: Logger;
}

const kinds: Kind[] = [modelKind, knowledgeBaseKind, toolKind, mcpServerKind];

export function createCapabilities(options: CapabilitiesOptions): Capabilities {
  const { db, secretKey, egressAllow, limits, clock, log } = options;
  const guard = createGuard(egressAllow);
  const sealer = createSealer(createVault(secretKey), log);
  const finderFor = createFinders(db, sealer, options.provided);
  const provided = options.provided.map(({ row }) => row);
  const signer = createSigner(secretKey);
  const sandboxes = createSandboxes(db, limits);
  const publicUrl = () => options.publicUrl()?.replace(/\/+$/, '') ?? refuseWithoutPublicUrl();
  const fileServices = {
    db,
    clock,
    limits,
    links: createFileLinks(signer, clock, publicUrl),
    reader: createTextReader(limits),
  };
  const modelsOf = (ownerId: string) => modelsPort(finderFor(ownerId), createSend(guard, ownerId, limits));

  return {
    portsFor(tenantId, { run, actorId, pinned } = {}) {
      const find = finderFor(tenantId, pinned);
      const send = createSend(guard, tenantId, limits);
      const files = createFilesPort(fileServices, tenantId, { run, actorId });
      return {
        files,
        knowledge: knowledgePort(find, { db, tenantId, limits }, modelsOf),
        models: modelsPort(find, send),
        sandbox: sandboxes.portFor(tenantId),
        tools: toolsPort(find, { tenantId, send, files, limits }),
      };
    },
    registry: createRegistry(sealer, kinds, limits, provided),
    provided,
    signer,
    fileLinks: fileServices.links,
    publicUrl,
    loadCatalogue: (tx, references) => loadCatalogue(tx, kinds, provided, references),
    listMcpTools: (tenantId, server, call) =>
      listTools(server, { ...call, send: createSend(guard, tenantId, limits), limits }),
    allowEgress: (tenantId, url) => guard.allow(tenantId, new URL(url)),
    async close() {
      await fileServices.reader.close();
      await sandboxes.close();
      await guard.close();
    },
  };
}

function refuseWithoutPublicUrl(): never {
  throw new StepError('PUBLIC_URL_UNSET', 'This Weft process does not know the address at which others reach it.', {
    hint: 'Ask the operator to set WEFT_PUBLIC_URL.',
  });
}
