import fs from 'node:fs';
import { readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { vector } from '@electric-sql/pglite-pgvector';
import { syncPath } from '../../base/sync-path.js';

const extensions = { vector };
const EIO = 29;

/** The part of Emscripten's file system that `SyncedFS` reaches into, which is why PGlite's version is pinned. */
interface NodeFileSystem {
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
  realPath(node: unknown): string;
}

/** As it comes, PGlite's file system ignores `fsync`, so a power cut would lose commits. */
class SyncedFS extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    emscriptenOpts.preRun?.push((module) => {
      const files = module.NODEFS as unknown as NodeFileSystem;
      files.stream_ops.fsync = ({ nfd, node }) => {
        try {
          if (nfd === undefined) syncPath(files.realPath(node));
          else fs.fsyncSync(nfd);
          return 0;
        } catch {
          // PGlite would swallow an exception. An error number makes PostgreSQL fail the commit.
          return EIO;
        }
      };
    });
    return { emscriptenOpts };
  }
}

export function startInMemory(): Promise<PGlite> {
  return PGlite.create({ extensions });
}

export async function startOnDisk(directory: string): Promise<PGlite> {
  if (!fs.existsSync(directory)) await initialise(directory);
  return PGlite.create({
    fs: new SyncedFS(directory),
    extensions,
    // -F turns syncing off, and the default method, fdatasync, never reaches the file system.
    startParams: [...PGlite.defaultStartParams.filter((param) => param !== '-F'), '-c', 'wal_sync_method=fsync'],
  });
}

/** The directory appears whole or not at all, so a first start that was cut short can simply be repeated. */
async function initialise(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  await rm(draft, { recursive: true, force: true });
  const pglite = await PGlite.create({ fs: new NodeFS(draft) });
  await pglite.close();
  for (const path of ['.', ...(await readdir(draft, { recursive: true }))]) syncPath(join(draft, path));
  await rename(draft, directory);
  syncPath(dirname(directory));
}
