import { AccessError, type Actor, tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import type { FileValue } from '../../base/file-value.js';
import type { File, Transaction } from '../../db/database.js';
import { fileValueOf, readContent } from '../../db/file-rows.js';
import { notFound } from '../arguments.js';
import { type RequestContext, type Services, createContext } from '../context.js';
import { requireFile } from './files.js';

type Download = FileValue & { bytes: Uint8Array };

export function downloadFile(ctx: RequestContext, id: string): Promise<Download> {
  return ctx.db.withTenant(tenantIdOf(ctx.actor), async (tx) =>
    handOver(ctx, tx, await requireFile(ctx, tx, id, 'id')),
  );
}

export function downloadLinkedFile(services: Services, id: string, token: string): Promise<Download> {
  const tenantId = services.capabilities.fileLinks.verify(id, token);
  if (tenantId === undefined)
    throw new AccessError('FORBIDDEN', 'This link has expired, or is not one that Weft made.');
  const bearer: Actor = { id: 'link', credentialId: 'link', tenantId, grants: [] };
  const ctx = createContext(services, bearer);
  return ctx.transaction(async (tx) => {
    const tenant = await tx.tenant.findUnique({ where: { id: tenantId, deletedAt: null } });
    return handOver(ctx, tx, (tenant && (await tx.file.findUnique({ where: { id } }))) ?? notFound('file', 'id'));
  });
}

async function handOver(ctx: RequestContext, tx: Transaction, file: File): Promise<Download> {
  await recordAudit(ctx, tx, 'file.downloaded', file);
  return { ...fileValueOf(file), bytes: await readContent(tx, file) };
}
