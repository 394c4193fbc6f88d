import { type JsonObject, decodeJson } from '../../base/json.js';
import type { Failure } from '../../capabilities/knowledge/indexing/tend-base.js';
import type { Prisma, Document as Row, Transaction } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';
import type { KnowledgeBase } from './bases.js';

type Status = 'PENDING' | 'INDEXED' | 'FAILED';

export type Document = Pick<Row, 'id' | 'name' | 'indexedChunks' | 'totalChunks' | 'updatedAt'> & {
  status: Status;
  metadata: JsonObject;
  error: Failure | null;
};

/** Whoever may see a knowledge base may see its documents. */
export function listDocuments(
  ctx: RequestContext,
  { id: baseId }: KnowledgeBase,
  { status, ...page }: PageRequest & { status?: Status | null },
): Promise<Page<Document>> {
  return newestFirst(ctx, page, [{ baseId, status: status ?? undefined }], selectDocuments);
}

export async function selectDocuments(
  tx: Transaction,
  query: Pick<Prisma.DocumentFindManyArgs, 'where' | 'orderBy' | 'take'>,
): Promise<Document[]> {
  const rows = await tx.document.findMany({ ...query, omit: { text: true, liveMetadata: true } });
  return rows.map(({ status, metadata, failure, ...row }) => ({
    ...row,
    status: status as Status,
    metadata: decodeJson<JsonObject>(metadata),
    error: failure && decodeJson<Failure>(failure),
  }));
}

function defineCount(status?: Status) {
  return defineLoader(async (_, tx, baseIds: string[]) => {
    const groups = await tx.document.groupBy({
      by: 'baseId',
      where: { baseId: { in: baseIds }, status },
      _count: true,
    });
    const counts = new Map(groups.map(({ baseId, _count }) => [baseId, _count]));
    return baseIds.map((baseId) => counts.get(baseId) ?? 0);
  });
}

export const countDocuments = defineCount();
export const countPendingDocuments = defineCount('PENDING');
export const countFailedDocuments = defineCount('FAILED');
