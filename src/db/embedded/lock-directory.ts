import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

type Unlock = () => Promise<void>;

/**
 * Two processes on one directory would silently lose rows. The lock is a listening socket, which the system closes
 * the moment its process dies and keeps open while it is merely busy or suspended. Neither a heartbeat nor a process
 * id tells those apart.
 */
export async function lockDirectory(directory: string): Promise<Unlock> {
  await mkdir(join(directory, 'lock'), { recursive: true, mode: 0o700 });
  const claims = await realpath(join(directory, 'lock'));
  const unlock = await (process.platform === 'win32' ? claimPipe(claims) : claimSocket(claims));
  if (unlock) return unlock;
  throw new Error(`${directory} is in use by another Weft process. Stop it, or share a server through DATABASE_URL.`);
}

/** Each contender listens first and then looks for rivals, so two of them can never both find none. */
async function claimSocket(claims: string): Promise<Unlock | undefined> {
  // A socket's path may have only about 100 bytes, so it is reached through a short link.
  const scratch = await mkdtemp(join(tmpdir(), 'weft-'));
  try {
    const link = join(scratch, 'lock');
    await symlink(claims, link);
    const own = randomBytes(6).toString('hex');
    const stopListening = await listenAt(join(link, own));
    const unlock = () => stopListening().then(() => rm(join(claims, own), { force: true }));

    const rivals = (await readdir(claims)).filter((name) => name !== own).map((name) => join(link, name));
    if ((await Promise.all(rivals.map(isHeld))).includes(true)) {
      await unlock();
      return undefined;
    }
    await Promise.all(rivals.map((path) => rm(path, { force: true })));
    return unlock;
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** A named pipe leaves nothing behind, and only one process can have its name. */
function claimPipe(claims: string): Promise<Unlock | undefined> {
  const name = createHash('sha256').update(claims).digest('hex');
  return listenAt(`\\\\.\\pipe\\weft-${name}`).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    return undefined;
  });
}

async function listenAt(path: string): Promise<Unlock> {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(path).unref(), 'listening');
  return async () => {
    await once(server.close(), 'close');
  };
}

async function isHeld(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}
