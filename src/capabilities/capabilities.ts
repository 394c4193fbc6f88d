import type { Clock } from '../base/clock.js';
import { StepError } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import type { Logger } from '../base/log.js';
import type { Capability, Database, Run, TenantAccess, Transaction } from '../db/database.js';
import type { CallOptions, Ports } from '../nodes/ports.js';
import type { Quotas } from '../quotas/quotas.js';
import { agentKind } from './agents/agent-kind.js';
import type { Agent } from './agents/agent.js';
import { type Callbacks, createCallbacks } from './agents/callbacks.js';
import { agentFinder, agentsPort } from './agents/port.js';
import { connectionKind } from './connections/connection.js';
import { createConnectionsPorts } from './connections/port.js';
import { type FileLinks, createFileLinks } from './files/links.js';
import { createFilesPort } from './files/port.js';
import { createTextReader } from './files/text/reader.js';
import { knowledgeBaseKind } from './knowledge/base.js';
import { knowledgePort } from './knowledge/port.js';
import { type Offer, listTools } from './tools/mcp/list-tools.js';
import { type McpServerDefinition, mcpServerKind } from './tools/mcp/server-kind.js';
import { modelKind } from './models/model.js';
import { modelsPort } from './models/port.js';
import { type RelyingParty, createRelyingParty } from './oidc/relying-party.js';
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
  /** For one holder of a run: the ports read each capability once and keep it. */
  portsFor(tenantId: string, caller?: Caller): Ports;
  registry: Registry;
  /** The global capabilities that come with the code, as the rows that they would have. */
  provided: readonly Capability[];
  signer: Signer;
  oidc: RelyingParty;
  fileLinks: FileLinks;
  callbacks: Callbacks;
  findAgent(tx: Transaction, tenantId: string, name: string): Promise<Agent>;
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
  /** Does the ports' database work, which is all safe to repeat. A run's does it again if it fails. */
  retryAcrossHolds?<T>(this: void, work: () => Promise<T>): Promise<T>;
  /** Who is trying a capability, if someone is. */
  actorId?: string;
  /** Stands for its name, whatever else has that name. */
  pinned?: Capability;
}

interface CapabilitiesOptions {
  db: Database;
  secretKey: string;
  fallbackSecretKeys?: readonly string[];
  publicUrl(): string | undefined;
  egressAllow: readonly string[];
  provided: readonly Provided[];
  limits: Limits;
  quotas: Quotas;
  clock: Clock;
  log: Logger;
  /** Wraps each port of models, to count its calls. */
  observeModels(this: void, models: Ports['models']): Ports['models'];
}

const kinds: Kind[] = [agentKind, modelKind, knowledgeBaseKind, toolKind, connectionKind, mcpServerKind];

export function createCapabilities(options: CapabilitiesOptions): Capabilities {
  const { db, secretKey, fallbackSecretKeys, egressAllow, limits, clock, log } = options;
  const guard = createGuard(egressAllow);
  const vault = createVault(secretKey, fallbackSecretKeys);
  const sealer = createSealer(vault, log);
  const finderFor = createFinders(db, sealer, options.provided);
  const provided = options.provided.map(({ row }) => row);
  const signer = createSigner(secretKey, fallbackSecretKeys);
  const sandboxes = createSandboxes(limits);
  const publicUrl = () => options.publicUrl()?.replace(/\/+$/, '') ?? refuseWithoutPublicUrl();
  const callbacks = createCallbacks(signer, publicUrl);
  const fileServices = {
    db,
    clock,
    limits,
    links: createFileLinks(signer, clock, publicUrl),
    reader: createTextReader(limits),
  };
  const connectionsPort = createConnectionsPorts(guard, limits);

  return {
    portsFor(tenantId, { run, actorId, pinned, retryAcrossHolds = (work) => work() }: Caller = {}) {
      const ownDb: TenantAccess = { withTenant: (...given) => retryAcrossHolds(() => db.withTenant(...given)) };
      const find = finderFor(tenantId, pinned, ownDb);
      const send = createSend(guard, tenantId, limits);
      const admit = options.quotas.meterFor(tenantId, run);
      const meter: typeof admit = (...call) => retryAcrossHolds(() => admit(...call));
      const modelsOf = (ownerId: string) =>
        options.observeModels(
          modelsPort(finderFor(ownerId, undefined, ownDb), createSend(guard, ownerId, limits), meter),
        );
      const files = createFilesPort({ ...fileServices, db: ownDb }, tenantId, { run, actorId });
      return {
        connections: connectionsPort(find, tenantId),
        agents: agentsPort(find, { tenantId, send, files, callbacks }),
        files,
        knowledge: knowledgePort(find, { db: ownDb, tenantId, limits }, modelsOf),
        models: options.observeModels(modelsPort(find, send, meter)),
        sandbox: sandboxes.portFor(tenantId, ownDb),
        tools: toolsPort(find, { tenantId, send, files, limits }),
      };
    },
    registry: createRegistry(sealer, kinds, limits, provided),
    provided,
    signer,
    oidc: createRelyingParty(vault, (tenantId) => createSend(guard, tenantId, limits)),
    fileLinks: fileServices.links,
    callbacks,
    findAgent: agentFinder(finderFor),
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
