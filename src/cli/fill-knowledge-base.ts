import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../base/errors.js';
import type { RequestContext } from '../features/context.js';
import { createKnowledgeBase } from '../features/knowledge/bases.js';
import { addDocuments } from '../features/knowledge/change-documents.js';
import { countPendingDocuments, listDocuments } from '../features/knowledge/documents.js';
import type { CapabilitiesFile } from './capabilities-file.js';

const POLL_MS = 50;

/** Indexes in this process, and resolves only when a run would find every document. */
export async function fillKnowledgeBase(
  ctx: RequestContext,
  { documents, ...input }: CapabilitiesFile['knowledgeBases'][number],
): Promise<void> {
  const base = await createKnowledgeBase(ctx, input);
  await addDocuments(ctx, { knowledgeBaseId: base.id, documents });
  const worker = ctx.indexer.work();
  try {
    while ((await countPendingDocuments(ctx, base.id)) > 0) await delay(POLL_MS);
  } finally {
    await worker.stop();
  }
  const [failed] = (await listDocuments(ctx, base, { status: 'FAILED', first: 1 })).nodes;
  if (failed?.error)
    throw new UserError(failed.error.code, `"${failed.name}" was not indexed. ${failed.error.message}`);
}
