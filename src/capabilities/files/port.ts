import { createHash } from 'node:crypto';
import type { Clock } from '../../base/clock.js';
import { StepError } from '../../base/errors.js';
import { fileIdsIn, isFileValue } from '../../base/file-value.js';
import { type Json, isJsonObject, mapValues } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { required } from '../../base/required.js';
import type { Run, TenantAccess, Transaction } from '../../db/database.js';
import {
  fileValueOf,
  hashContent,
  readContent,
  recordFileUses,
  selectFiles,
  storeFile,
  usedBy,
} from '../../db/file-rows.js';
import type { Files } from '../../nodes/ports/files.js';
import { FILE_NAME_RULE, isFileName } from './file-name.js';
import type { FileLinks } from './links.js';
import type { TextReader } from './text/reader.js';

interface FileServices {
  db: TenantAccess;
  clock: Clock;
  limits: Limits;
  links: FileLinks;
  reader: TextReader;
}

/** A run reaches the files that it uses, a trial its actor's uploads, and Weft's own work all of the tenant's. */
export function createFilesPort(
  { db, clock, limits, links, reader }: FileServices,
  tenantId: string,
  { run, actorId }: { run?: Run; actorId?: string },
): Files {
  const reachable = run ? usedBy(run) : { uploadedBy: actorId };

  async function requireFiles(tx: Transaction, ids: Set<string>) {
    const files = await selectFiles(tx, ids, reachable);
    if (files.length === ids.size) return files;
    throw new StepError('FILE_NOT_FOUND', 'There is no such file among those that were given to it or made by it.', {
      hint: "Upload the file, and pass it in an input or an approval's form field of the type `file`.",
    });
  }

  const read: Files['read'] = (id) =>
    db.withTenant(tenantId, async (tx) => {
      const file = required((await requireFiles(tx, new Set([id])))[0]);
      return { ...fileValueOf(file), bytes: await readContent(tx, file) };
    });

  function addUrls(value: Json): Json {
    if (isFileValue(value)) return { ...value, url: links.urlOf(tenantId, value.id) };
    if (Array.isArray(value)) return value.map(addUrls);
    return isJsonObject(value) ? mapValues(value, addUrls) : value;
  }

  return {
    read,
    text: (id, { signal }) => reader.read(() => read(id), signal),

    async write({ name, mediaType, bytes }) {
      if (!isFileName(name)) throw new StepError('TOOL_INPUT_INVALID', `A file's name needs ${FILE_NAME_RULE}.`);
      if (bytes.length > limits.uploadBytes) {
        throw new StepError(
          'LIMIT_EXCEEDED',
          `The file is larger than the limit of ${limits.uploadBytes} bytes (WEFT_LIMIT_UPLOAD_BYTES).`,
        );
      }
      const hash = await hashContent(bytes);
      const identity = JSON.stringify([tenantId, run?.id ?? actorId, name, mediaType, hash]);
      const id = `file_${createHash('sha256').update(identity).digest('hex').slice(0, 32)}`;
      const file = { id, name, mediaType, size: bytes.length };
      await db.withTenant(tenantId, async (tx) => {
        await storeFile(tx, { ...file, tenantId, hash, uploadedBy: actorId ?? null, createdAt: clock.now() }, bytes);
        if (run) await recordFileUses(tx, run, [id]);
      });
      return file;
    },

    async withUrls(value) {
      const ids = fileIdsIn(value);
      if (ids.size === 0) return value;
      await db.withTenant(tenantId, (tx) => requireFiles(tx, ids));
      return addUrls(value);
    },
  };
}
