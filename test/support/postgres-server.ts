import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { appendFile, chown, mkdtemp, readdir, rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

const DEBIAN_FOLDER = '/usr/lib/postgresql';
/** PostgreSQL refuses to run as root. This is the id of `nobody`. */
const UNPRIVILEGED_ID = 65534;

export interface PostgresServer {
  /** Connects as the superuser, to the database `postgres`. */
  url: string;
  /** Drops every connection and comes back on the same port. With `crash`, it must recover from its log first. */
  restart(options?: { crash?: boolean }): Promise<void>;
  /** Ends the server and deletes its files. */
  stop(): Promise<void>;
}

/** The folder that holds PostgreSQL's server programs, if this machine has them. */
export async function findPostgres(): Promise<string | undefined> {
  const chosen = process.env.WEFT_TEST_POSTGRES_BIN;
  if (chosen) {
    if (!holdsServer(chosen)) throw new Error(`WEFT_TEST_POSTGRES_BIN is ${chosen}, which lacks initdb or pg_ctl.`);
    return chosen;
  }
  const onPath = process.env.PATH?.split(delimiter) ?? [];
  const configured = await run('pg_config', ['--bindir']).then(
    ({ stdout }) => [stdout.trim()],
    () => [],
  );
  const versions = await readdir(DEBIAN_FOLDER).catch(() => []);
  const debian = versions.toSorted((a, b) => Number(b) - Number(a)).map((name) => join(DEBIAN_FOLDER, name, 'bin'));
  return [...onPath, ...configured, ...debian].find(holdsServer);
}

/** A throwaway server on a free loopback port. Turn `fsync` on for a benchmark, where commits must cost what they do. */
export async function startPostgresServer({ fsync = false } = {}): Promise<PostgresServer> {
  const programs = await findPostgres();
  if (!programs) throw new Error('PostgreSQL was not found. Set WEFT_TEST_POSTGRES_BIN to the folder of its initdb.');

  const directory = await mkdtemp(join(tmpdir(), 'weft-postgres-'));
  const owner = process.getuid?.() === 0 ? { uid: UNPRIVILEGED_ID, gid: UNPRIVILEGED_ID } : undefined;
  if (owner) await chown(directory, owner.uid, owner.gid);
  const call = async (program: string, ...args: string[]) => {
    await run(join(programs, program), ['--pgdata', directory, ...args], { cwd: directory, ...owner });
  };
  const control = (...args: string[]) => call('pg_ctl', '--wait', '--log', join(directory, 'server.log'), ...args);

  await call('initdb', '--username=postgres', '--auth=trust', '--encoding=UTF8', '--locale=C', '--no-sync');
  const port = await freePort();
  const settings = [
    `port = ${port}`,
    `listen_addresses = '127.0.0.1'`,
    `unix_socket_directories = ''`,
    'max_connections = 400',
    `fsync = ${fsync}`,
  ];
  await appendFile(join(directory, 'postgresql.conf'), `${settings.join('\n')}\n`);
  await control('start');

  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    restart: ({ crash = false } = {}) => control('restart', '--mode', crash ? 'immediate' : 'fast'),
    async stop() {
      await control('stop', '--mode', 'immediate');
      await rm(directory, { recursive: true });
    },
  };
}

function holdsServer(folder: string): boolean {
  return ['initdb', 'pg_ctl'].every((program) => existsSync(join(folder, program)));
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
