import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { decodeJson, encodeJson } from '../../base/json.js';

/**
 * A sealed value is `format | key id | nonce | tag | ciphertext`. The key id says which `WEFT_SECRET_KEY` sealed it, so
 * that values under an old and a new key can lie side by side. `owner` names the row that holds the value: copied to
 * another row, it does not open.
 */
export interface Vault {
  seal(value: unknown, owner: string): Uint8Array<ArrayBuffer>;
  /** Throws unless one of its keys sealed exactly these bytes for this owner. */
  open<T>(sealed: Uint8Array, owner: string): T;
}

const FORMAT = 1;
const CIPHER = 'aes-256-gcm';
const KEY_ID_BYTES = 8;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const NONCE_AT = 1 + KEY_ID_BYTES;
const TAG_AT = NONCE_AT + NONCE_BYTES;
const CIPHERTEXT_AT = TAG_AT + TAG_BYTES;

/** The first key seals, and any of them opens. */
export function createVault(secretKey: string, fallbackKeys: readonly string[] = []): Vault {
  const current = cipherKeyOf(secretKey);
  const known = [current, ...fallbackKeys.map(cipherKeyOf)];

  return {
    seal(value, owner) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, current.key, nonce).setAAD(Buffer.from(owner));
      const ciphertext = Buffer.concat([cipher.update(encodeJson(value)), cipher.final()]);
      return Buffer.concat([current.header, nonce, cipher.getAuthTag(), ciphertext]);
    },

    open(sealed, owner) {
      const sealer = known.find(({ header }) => header.equals(sealed.subarray(0, NONCE_AT)));
      if (!sealer) throw new Error('Sealed under another key or format');
      const nonce = sealed.subarray(NONCE_AT, TAG_AT);
      const decipher = createDecipheriv(CIPHER, sealer.key, nonce, { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(owner))
        .setAuthTag(sealed.subarray(TAG_AT, CIPHERTEXT_AT));
      return decodeJson(Buffer.concat([decipher.update(sealed.subarray(CIPHERTEXT_AT)), decipher.final()]));
    },
  };
}

/** Names a key without giving it away. */
export function keyIdOf(secretKey: string): string {
  return derive(secretKey, 'key id', KEY_ID_BYTES).toString('hex');
}

/** SQL for the id of the key that sealed a column's value. */
export function keyIdIn(column: string): string {
  return `encode(substring(${column} FROM 2 FOR ${KEY_ID_BYTES}), 'hex')`;
}

function cipherKeyOf(secretKey: string) {
  const header = Buffer.concat([Buffer.of(FORMAT), Buffer.from(keyIdOf(secretKey), 'hex')]);
  return { header, key: derive(secretKey, 'secrets', 32) };
}

function derive(secretKey: string, purpose: string, bytes: number): Buffer {
  return Buffer.from(hkdfSync('sha256', secretKey, 'weft', purpose, bytes));
}
