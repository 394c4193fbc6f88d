import { authorize, reach } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import { decodeJson } from '../../base/json.js';
import { type BaseSettings, knowledgeBaseKind } from '../../capabilities/knowledge/base.js';
import { installPgvector } from '../../capabilities/knowledge/store/pgvector.js';
import type { Capability } from '../../db/database.js';
import { matching } from '../arguments.js';
import {
  type Registered,
  present,
  registerCapability,
  requireCapability,
  updateCapability,
} from '../capabilities/capabilities.js';
import type { RequestContext } from '../context.js';
import { requireActiveTenant } from '../tenants/suspension.js';

export { knowledgeBaseKind };
export type KnowledgeBase = Registered<BaseSettings>;

interface BaseInput {
  embeddingModel?: string | null;
}

export async function selectBase(ctx: RequestContext, id: string): Promise<Capability | null> {
  const where = { id: matching(id), kind: knowledgeBaseKind.name, AND: reach(ctx.actor, 'see', 'Capability') };
  return ctx.transaction((tx) => tx.capability.findFirst({ where }));
}

export async function findKnowledgeBase(ctx: RequestContext, id: string): Promise<KnowledgeBase | null> {
  const row = await selectBase(ctx, id);
  return row && present(knowledgeBaseKind, row);
}

export async function createKnowledgeBase(
  ctx: RequestContext,
  input: BaseInput & { name: string },
): Promise<KnowledgeBase> {
  authorize(ctx.actor, 'create', 'Capability');
  await requirePgvector(ctx, input);
  return registerCapability(ctx, knowledgeBaseKind, input);
}

export async function updateKnowledgeBase(ctx: RequestContext, id: string, changes: BaseInput): Promise<KnowledgeBase> {
  await ctx.transaction((tx) => requireCapability(ctx, tx, knowledgeBaseKind, id, 'edit'));
  await requirePgvector(ctx, changes);
  return updateCapability(ctx, knowledgeBaseKind, id, changes, async (tx, { tenantId, settings }) => {
    const indexesAgain = await ctx.indexer.reconfigure(tx, { baseId: id, tenantId }, decodeJson(settings));
    if (indexesAgain) await requireActiveTenant(ctx, tx);
  });
}

async function requirePgvector({ db }: RequestContext, { embeddingModel }: BaseInput): Promise<void> {
  const lack = embeddingModel ? await installPgvector(db) : undefined;
  if (lack === undefined) return;
  const message = `${lack} Leave \`embeddingModel\` out to search by keyword.`;
  throw new UserError('EMBEDDINGS_UNAVAILABLE', message, 'embeddingModel');
}
