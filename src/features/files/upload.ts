import { authorize } from '../../access/ability.js';
import { tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import type { FileValue } from '../../base/file-value.js';
import { newId } from '../../base/ids.js';
import { FILE_NAME_RULE, isFileName } from '../../capabilities/files/file-name.js';
import { mediaTypeOf } from '../../capabilities/files/media-type.js';
import { fileValueOf, hashContent, storeFile } from '../../db/file-rows.js';
import type { RequestContext } from '../context.js';
import { requireActiveTenant } from '../tenants/suspension.js';

export interface Upload {
  name: string;
  claimedType: string;
  bytes: Uint8Array;
}

/** `receive` is called only once the actor is known to be allowed, so a stranger's upload takes no memory. */
export async function uploadFile(ctx: RequestContext, receive: () => Promise<Upload>): Promise<FileValue> {
  const tenantId = tenantIdOf(ctx.actor);
  authorize(ctx.actor, 'create', 'File');
  await ctx.transaction((tx) => requireActiveTenant(ctx, tx));
  const { name, claimedType, bytes } = await receive();
  if (!isFileName(name)) throw new UserError('INPUT_INVALID', `A file's name needs ${FILE_NAME_RULE}.`);

  const file = {
    id: newId('file'),
    tenantId,
    name,
    mediaType: await mediaTypeOf(name, bytes, claimedType),
    size: bytes.length,
    hash: await hashContent(bytes),
    uploadedBy: ctx.actor.id,
    createdAt: ctx.clock.now(),
  };
  await ctx.transaction(async (tx) => {
    // Again, since receiving may have taken minutes.
    await requireActiveTenant(ctx, tx);
    await storeFile(tx, file, bytes);
    await recordAudit(ctx, tx, 'file.uploaded', file, { mediaType: file.mediaType, size: file.size });
  });
  return fileValueOf(file);
}
