import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../base/errors.js';
import { required } from '../base/required.js';
import { syncPath } from '../base/sync-path.js';
import { type Settings, wrongSetting } from './settings.js';

export const secretKeyFile = ({ dataDir }: Settings) => join(dataDir, 'secret.key');
/** The generated keys that `weft rotate-key` has replaced, one on each line. */
export const fallbackKeysFile = ({ dataDir }: Settings) => join(dataDir, 'fallback.keys');

/** A server's processes must all agree on their keys, so only the embedded database gets generated ones. */
export function keysOf(settings: Settings) {
  const { database, dataDir, secretKey, operatorKey } = settings;
  const fallbackSecretKeys = fallbackKeysOf(settings);
  if ('directory' in database) {
    return {
      secretKey: secretKey ?? generatedKey(secretKeyFile(settings)),
      fallbackSecretKeys,
      operatorKey: operatorKey ?? generatedKey(join(dataDir, 'operator.key')),
    };
  }
  if (!secretKey)
    throw wrongSetting('WEFT_SECRET_KEY', 'is required with DATABASE_URL: any text of 32 characters or more');
  return { secretKey, fallbackSecretKeys, operatorKey };
}

/** Every key that Weft would decrypt with. It generates none. */
export function heldSecretKeys(settings: Settings): string[] {
  const current = settings.secretKey ?? ('directory' in settings.database && readKey(secretKeyFile(settings)));
  return [...(current ? [current] : []), ...fallbackKeysOf(settings)];
}

/** The old key is safe on disk before it is replaced, so an interruption loses neither. */
export function renewSecretKey(settings: Settings): void {
  const kept = [readKey(fallbackKeysFile(settings)), readKey(secretKeyFile(settings))];
  replaceKey(fallbackKeysFile(settings), kept.filter(Boolean).join('\n'));
  replaceKey(secretKeyFile(settings), newKey());
}

function fallbackKeysOf(settings: Settings): string[] {
  const kept = 'directory' in settings.database ? readKey(fallbackKeysFile(settings)) : undefined;
  return [...(settings.fallbackSecretKeys ?? []), ...(kept?.split('\n') ?? [])];
}

export function readKey(file: string): string | undefined {
  return existsSync(file) ? inDataDir(() => readFileSync(file, 'utf8').trim()) : undefined;
}

export function replaceKey(file: string, key: string): void {
  writeKey(file, key, renameSync);
}

function newKey(): string {
  return randomBytes(32).toString('base64url');
}

function generatedKey(file: string): string {
  if (!existsSync(file)) writeKey(file, newKey(), linkUnlessTaken);
  return required(readKey(file));
}

/** The file appears whole or not at all: half a secret key would lose everything that it encrypts. */
function writeKey(file: string, key: string, putInPlace: (draft: string, file: string) => void): void {
  inDataDir(() => {
    const draft = `${file}.${process.pid}`;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${key}\n`, { mode: 0o600, flush: true });
    putInPlace(draft, file);
    rmSync(draft, { force: true });
    syncPath(dirname(file));
  });
}

/** Of two processes that start at once, the first one's key stays. */
function linkUnlessTaken(draft: string, file: string): void {
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  }
}

function inDataDir<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw wrongSetting('WEFT_DATA_DIR', `cannot be used: ${messageOf(error)}`);
  }
}
