import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { syncPath } from '../../base/sync-path.js';

/** Of the PostgreSQL in PGlite, which reads no other major version's files. */
const MAJOR_VERSION = 19;

export const filesIn = (directory: string) => join(directory, 'postgres');
const movedMarkIn = (directory: string) => join(directory, 'moved');

export async function requireSameMajorVersion(directory: string): Promise<void> {
  if (!existsSync(filesIn(directory))) return;
  const found = Number(await readFile(join(filesIn(directory), 'PG_VERSION'), 'utf8'));
  if (found === MAJOR_VERSION) return;
  const versions = `it has the files of PostgreSQL ${found}, and this Weft embeds ${MAJOR_VERSION}`;
  throw new Error(
    found > MAJOR_VERSION
      ? `The database in ${directory} comes from a newer Weft: ${versions}. Upgrade Weft.`
      : `The database in ${directory} comes from an older Weft: ${versions}. Run \`weft backup\` with that Weft, and \`weft restore\` with this one.`,
  );
}

/** Otherwise one start without DATABASE_URL would fire the timers and schedules that the new database fires too. */
export async function markMoved(directory: string, backup: string): Promise<void> {
  await writeFile(movedMarkIn(directory), `Moved by way of ${resolve(backup)}\n`, { flush: true });
  syncPath(directory);
}

export function refuseMoved(directory: string): void {
  if (!existsSync(movedMarkIn(directory))) return;
  throw new Error(
    `The database in ${directory} has moved, by \`weft backup --final\`. Set DATABASE_URL or WEFT_DATA_DIR to its new place. ` +
      `If no restored copy has run, you may delete ${movedMarkIn(directory)} and go on here.`,
  );
}
