import { decodeJson } from '../../../base/json.js';
import type { Capability, Transaction } from '../../../db/database.js';
import type { Registry } from '../../registry/registry.js';
import { lockNames } from '../../registry/users.js';
import { toolKind } from '../tool-kind.js';
import type { Offer } from './list-tools.js';
import type { McpRegistration, McpSettings } from './mcp-tool.js';

export async function selectToolsOf(
  tx: Transaction,
  server: Pick<Capability, 'id' | 'tenantId'>,
): Promise<Capability[]> {
  const rows = await tx.capability.findMany({
    where: { tenantId: server.tenantId, kind: toolKind.name },
    orderBy: { name: 'asc' },
  });
  return rows.filter((row) => decodeJson<{ mcp?: McpSettings }>(row.settings).mcp?.serverId === server.id);
}

/** Makes a server's tools those of the offer, or none. Each change passes the registry, and so can be refused. */
export async function syncTools(tx: Transaction, registry: Registry, server: Capability, offer?: Offer) {
  const before = new Map((await selectToolsOf(tx, server)).map((row) => [row.name, row]));
  const after = offer?.tools.map((tool) => ({ ...tool, address: offer.definition.secrets })) ?? [];
  const names = new Set(after.map(({ name }) => name));
  // All at once and in order, or a publish that names two of them could deadlock with this.
  const references = [...before.keys(), ...names].map((name) => ({ kind: toolKind.name, name }));
  await lockNames(tx, references, 'change');

  const removed = [...before.values()].filter(({ name }) => !names.has(name));
  for (const row of removed) await registry.remove(tx, row);
  for (const { name, ...mcp } of after) {
    const registration: McpRegistration = { name, mcp: { ...mcp, serverId: server.id } };
    const row = before.get(name);
    await (row
      ? registry.update(tx, toolKind, row, registration)
      : registry.add(tx, server.tenantId, toolKind, registration));
  }
  return { added: [...names].filter((name) => !before.has(name)), removed: removed.map(({ name }) => name) };
}
