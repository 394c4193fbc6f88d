import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../base/errors.js';
import { required } from '../base/required.js';
import { type Settings, wrongSetting } from './settings.js';

/** A server's processes must all agree on their keys, so only the embedded database gets generated ones. */
export function keysOf({ database, dataDir, secretKey, operatorKey }: Settings) {
  if ('directory' in database) {
    return {
      secretKey: secretKey ?? generatedKey(join(dataDir, 'secret.key')),
      operatorKey: operatorKey ?? generatedKey(join(dataDir, 'operator.key')),
    };
  }
  if (!secretKey)
    throw wrongSetting('WEFT_SECRET_KEY', 'is required with DATABASE_URL: any text of 32 characters or more');
  return { secretKey, operatorKey };
}

export function readKey(file: string): string | undefined {
  return existsSync(file) ? inDataDir(() => readFileSync(file, 'utf8').trim()) : undefined;
}

export function replaceKey(file: string, key: string): void {
  writeKey(file, key, renameSync);
}

function generatedKey(file: string): string {
  if (!existsSync(file)) writeKey(file, randomBytes(32).toString('base64url'), linkUnlessTaken);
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
