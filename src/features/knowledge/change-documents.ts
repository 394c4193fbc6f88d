import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import { knowledgeBaseKind, lockBase } from '../../capabilities/knowledge/base.js';
import type { NewDocument } from '../../capabilities/knowledge/store/documents.js';
import { describeBadMetadata } from '../../capabilities/knowledge/text/labels.js';
import type { Transaction } from '../../db/database.js';
import { isName, notFound, requireJson, requireName } from '../arguments.js';
import { present, requireCapability } from '../capabilities/capabilities.js';
import type { RequestContext } from '../context.js';
import { selectUsableFiles } from '../files/files.js';
import { inOrder } from '../loader.js';
import { requireActiveTenant } from '../tenants/suspension.js';
import { selectDocuments } from './documents.js';

interface DocumentInput {
  name: string;
  text?: string | null;
  fileId?: string | null;
  metadata?: Json;
}

/** Adds all of them or none. Indexing follows in the background. */
export function addDocuments(ctx: RequestContext, input: { knowledgeBaseId: string; documents: DocumentInput[] }) {
  return ctx.transaction(async (tx) => {
    const { row, base, settings } = await requireLockedBase(ctx, tx, input.knowledgeBaseId);
    await requireActiveTenant(ctx, tx);
    requireFew(ctx, input.documents, 'documents');
    const documents = input.documents.map((document, index) => acceptDocument(ctx, document, `documents.${index}`));
    requireDistinctNames(documents);
    await requireFiles(ctx, tx, documents);

    const ids = await ctx.indexer.add(tx, base, settings, documents, ctx.clock.now());
    await recordAudit(ctx, tx, 'knowledgeBase.documentsAdded', row, { name: row.name, documentIds: ids });
    const added = await selectDocuments(tx, { where: { id: { in: ids } } });
    return { knowledgeBase: present(knowledgeBaseKind, row), documents: inOrder(ids, added) };
  });
}

/** Deletes all of them or none. */
export function deleteDocuments(ctx: RequestContext, input: { knowledgeBaseId: string; names: string[] }) {
  return ctx.transaction(async (tx) => {
    const { row, base } = await requireLockedBase(ctx, tx, input.knowledgeBaseId);
    requireFew(ctx, input.names, 'names');
    const where = { baseId: row.id, name: { in: input.names.filter(isName) } };
    const found = await tx.document.findMany({ where, select: { id: true, name: true } });
    const idsByName = new Map(found.map(({ id, name }) => [name, id]));
    const deletedIds = input.names.map((name, index) => idsByName.get(name) ?? notFound('document', `names.${index}`));

    await ctx.indexer.remove(tx, base, deletedIds);
    await recordAudit(ctx, tx, 'knowledgeBase.documentsDeleted', row, { name: row.name, documentIds: deletedIds });
    return { knowledgeBase: present(knowledgeBaseKind, row), deletedIds };
  });
}

async function requireLockedBase(ctx: RequestContext, tx: Transaction, id: string) {
  const row = await requireCapability(ctx, tx, knowledgeBaseKind, id, 'edit');
  const settings = (await lockBase(tx, row.id)) ?? notFound(knowledgeBaseKind.name, 'knowledgeBaseId');
  return { row, settings, base: { baseId: row.id, tenantId: row.tenantId } };
}

function requireFew({ limits: { documentsAtOnce } }: RequestContext, list: unknown[], path: string): void {
  if (list.length <= documentsAtOnce) return;
  throw new UserError('LIMIT_EXCEEDED', `\`${path}\` is past the limit of ${documentsAtOnce} documents at once.`, path);
}

function acceptDocument({ limits }: RequestContext, document: DocumentInput, path: string): NewDocument {
  const { text = null, fileId = null } = document;
  const name = requireName(document.name, `${path}.name`);
  if ((text === null) === (fileId === null)) {
    throw new UserError('INPUT_INVALID', `\`${path}\` needs either \`text\` or \`fileId\`.`, path);
  }
  const metadata = document.metadata ?? {};
  requireJson(metadata, `${path}.metadata`, limits);
  const problem = describeBadMetadata(metadata);
  if (problem) throw new UserError('INPUT_INVALID', `\`${path}.metadata\` ${problem}.`, `${path}.metadata`);
  return { name, text, fileId, metadata: metadata as JsonObject };
}

function requireDistinctNames(documents: NewDocument[]): void {
  const seen = new Set<string>();
  for (const [index, { name }] of documents.entries()) {
    if (seen.has(name))
      throw new UserError('INPUT_INVALID', `Two documents are named "${name}".`, `documents.${index}.name`);
    seen.add(name);
  }
}

async function requireFiles(ctx: RequestContext, tx: Transaction, documents: NewDocument[]): Promise<void> {
  const ids = documents.map(({ fileId }) => fileId).filter(isName);
  // The operator has no files of its own.
  const files = ids.length === 0 || !ctx.actor.tenantId ? [] : await selectUsableFiles(ctx, tx, ids);
  const known = new Set(files.map(({ id }) => id));
  const index = documents.findIndex(({ fileId }) => fileId !== null && !known.has(fileId));
  if (index >= 0) notFound('file', `documents.${index}.fileId`);
}
