/**
 * A backup is gzipped lines of JSON: a header, batches of rows and of jobs, and last the SHA-256 of all the lines before.
 * It is a stored format, which docs/backup.md describes.
 */
import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline as connect } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { messageOf } from '../../base/errors.js';
import { decodeJson } from '../../base/json.js';
import { syncPath } from '../../base/sync-path.js';
import type { Rows } from '../../db/backup/catalogue.js';
import type { AppliedMigration } from '../../db/migrate.js';
import type { Jobs } from '../../queue/transfer.js';

const FORMAT = 'weft-backup';
const VERSION = 1;
const NEWLINE = 0x0a;

export interface Header {
  /** When the snapshot was taken. */
  takenAt: string;
  migrations: AppliedMigration[];
  /** Those with no rows too. */
  tables: string[];
  extensions: string[];
  /** Of the keys that its secrets are sealed under. */
  secretKeyIds: string[];
}

export type Batch = Rows | Jobs;

/** The file appears whole or not at all. */
export async function writeBackup(
  file: string,
  header: Header,
  batches: AsyncIterable<Batch>,
  signal?: AbortSignal,
): Promise<void> {
  async function* lines() {
    const hash = createHash('sha256');
    const lineOf = (entry: object) => {
      const line = Buffer.from(`${JSON.stringify(entry)}\n`);
      hash.update(line);
      return line;
    };
    yield lineOf({ format: FORMAT, version: VERSION, ...header });
    for await (const batch of batches) yield lineOf(batch);
    yield lineOf({ sha256: hash.copy().digest('hex') });
  }

  const draft = `${file}.${randomBytes(4).toString('hex')}.partial`;
  try {
    const output = createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true });
    await pipeline(lines, createGzip({ level: constants.Z_BEST_SPEED }), output, { signal });
    requireUnused(file);
    await rename(draft, file);
    syncPath(dirname(file));
  } finally {
    await rm(draft, { force: true });
  }
}

export function requireUnused(file: string): void {
  if (existsSync(file)) throw new Error(`${file} exists already. Choose another name, or delete it.`);
}

/** Gives the header, and then each batch. Only its end shows that the file is whole, so keep nothing until then. */
export async function* readBackup(file: string): AsyncGenerator<Header | Batch> {
  const hash = createHash('sha256');
  let stage: 'header' | 'batches' | 'ended' = 'header';
  let version = VERSION;
  try {
    // A failure of either stream reaches the loop.
    for await (const line of splitLines(connect(createReadStream(file), createGunzip(), () => {}))) {
      const entry = decodeJson<(Header & { format: string; version: number }) | Batch | { sha256: string }>(line);
      if (stage === 'ended') throw new Error('something follows its end');
      if (stage === 'header') {
        if (!('format' in entry) || entry.format !== FORMAT) break;
        ({ version } = entry);
        if (version !== VERSION) break;
        stage = 'batches';
      }
      if ('sha256' in entry) {
        if (entry.sha256 !== hash.digest('hex')) throw new Error('its checksum does not match');
        stage = 'ended';
      } else {
        hash.update(line);
        yield entry;
      }
    }
    if (stage === 'batches') throw new Error('its end is missing');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) throw new Error(`Cannot read ${file}: ${messageOf(error)}`);
    const problem = stage === 'header' ? 'is damaged, or no backup of Weft' : 'is damaged or cut short';
    // JSON's own message would quote the tenants' data.
    throw new Error(`${file} ${problem}: ${error instanceof SyntaxError ? 'a line is not JSON' : messageOf(error)}.`);
  }
  if (version !== VERSION) throw new Error(`${file} comes from a newer Weft: it has format ${version}. Upgrade Weft.`);
  if (stage === 'header') throw new Error(`${file} is no backup of Weft.`);
}

/** `readline` would read a thousand lines ahead, and would also end one at U+2028, which JSON leaves in strings. */
async function* splitLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  for await (let chunk of chunks) {
    for (let end; (end = chunk.indexOf(NEWLINE) + 1); chunk = chunk.subarray(end)) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]);
      parts = [];
    }
    parts.push(chunk);
  }
}
