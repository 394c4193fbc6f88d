import { webcrypto } from 'node:crypto';
import { type FileValue, isFileId } from '../base/file-value.js';
import type { File, Prisma, Run, Transaction } from './database.js';

type Family = Pick<Run, 'id' | 'tenantId'> & Partial<Pick<Run, 'rootId'>>;

/** Computed off the main thread. */
export async function hashContent(bytes: Uint8Array): Promise<string> {
  return Buffer.from(await webcrypto.subtle.digest('SHA-256', bytes)).toString('hex');
}

/** Contents that the tenant has already are not sent again, only locked, so that no sweep takes them meanwhile. */
export async function storeFile(tx: Transaction, file: Omit<File, 'inUse'>, bytes: Uint8Array): Promise<void> {
  const { tenantId, hash } = file;
  const known = await tx.$queryRaw<unknown[]>`SELECT 1 FROM file_contents WHERE hash = ${hash} FOR KEY SHARE`;
  if (known.length === 0) {
    await tx.$executeRaw`
      INSERT INTO file_contents (tenant_id, hash, bytes) VALUES (${tenantId}, ${hash}, ${bytes}) ON CONFLICT DO NOTHING`;
  }
  await tx.file.createMany({ data: file, skipDuplicates: true });
}

export async function readContent(tx: Transaction, { tenantId, hash }: File): Promise<Uint8Array> {
  return (await tx.fileContent.findUniqueOrThrow({ where: { tenantId_hash: { tenantId, hash } } })).bytes;
}

/** Those of the files that meet the condition. */
export function selectFiles(tx: Transaction, ids: Iterable<string>, where: Prisma.FileWhereInput): Promise<File[]> {
  return tx.file.findMany({ where: { id: { in: [...ids].filter(isFileId) }, AND: where } });
}

/** Keeps retention from deleting the files before the transaction has recorded its use of them. */
export async function holdFiles(tx: Transaction, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await tx.$executeRaw`SELECT FROM files WHERE id = ANY(${ids.filter(isFileId)}::text[]) FOR KEY SHARE`;
}

export function fileValueOf({ id, name, mediaType, size }: FileValue): FileValue {
  return { id, name, mediaType, size };
}

/** A run shares its files with the child runs below it, so a use is recorded for the run at the top. */
export async function recordFileUses(tx: Transaction, run: Family, fileIds: string[]): Promise<void> {
  if (fileIds.length === 0) return;
  const data = fileIds.map((fileId) => ({ tenantId: run.tenantId, runId: run.rootId ?? run.id, fileId }));
  await tx.fileUse.createMany({ data, skipDuplicates: true });
}

export function usedBy(run: Family): Prisma.FileWhereInput {
  return { uses: { some: { runId: run.rootId ?? run.id } } };
}
