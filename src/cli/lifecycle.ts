import { existsSync } from 'node:fs';
import type { App } from '../app.js';
import { UserError, messageOf } from '../base/errors.js';
import { createLogger } from '../base/log.js';
import { filesIn } from '../db/embedded/data-directory.js';
import type { Extension } from '../nodes/plugins/kit.js';
import { keysOf } from './keys.js';
import type { Settings } from './settings.js';
import { print } from './terminal.js';

export async function openWeft(settings: Settings, extension: Extension): Promise<App> {
  // Not at the top, since the commands that only touch the database use this file too.
  const { createApp } = await import('../app.js');
  const { database, egressAllow, trustedProxies, publicUrl, spansUrl, limits, logLevel } = settings;
  const log = createLogger(logLevel);
  return createApp({
    ...extension,
    database,
    egressAllow,
    trustedProxies,
    publicUrl,
    spansUrl,
    limits,
    log,
    ...keysOf(settings),
  }).catch(failStart);
}

/** For a command that has no use for a new database, and is more likely to have been typed in the wrong place. */
export function requireExisting(database: Settings['database']): void {
  if ('url' in database || existsSync(filesIn(database.directory))) return;
  throw new UserError(
    'START_FAILED',
    `There is no database in ${database.directory}. Set WEFT_DATA_DIR or DATABASE_URL.`,
  );
}

/** There is no default port, since several workers may share a machine. */
export async function listenForProbes(weft: App, { host, probePort: port }: Settings): Promise<void> {
  if (port === undefined) return;
  const url = await weft.listenForProbes({ host, port }).catch(failListen('WEFT_PROBE_PORT', host, port));
  print(process.stdout, `Weft answers probes on ${url}`);
}

export function failListen(setting: string, host: string, port: number) {
  return (error: NodeJS.ErrnoException): never => {
    throw new UserError(
      'START_FAILED',
      error.code === 'EADDRINUSE'
        ? `Port ${port} of ${host} is in use. Stop what is using it, or set ${setting} to another.`
        : `Cannot listen at WEFT_HOST ${host} and ${setting} ${port}: ${messageOf(error)}`,
    );
  };
}

/** A locked directory or a server out of reach is for the operator to mend, and a stack would not help them. */
export function failStart(error: unknown): never {
  throw new UserError('START_FAILED', messageOf(error));
}

/**
 * Resolves at the first SIGINT or SIGTERM. Later ones are ignored, because one Ctrl-C arrives twice under npm: from the
 * terminal, and forwarded.
 */
export function untilStopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
}
