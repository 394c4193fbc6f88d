import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { decodeJson, encodeJson } from '../../base/json.js';

/**
 * A sealed value is `format | key id | nonce | tag | ciphertext`. The key id says which `WEFT_SECRET_KEY` sealed it, so
 * that values under an old and a new key can lie side by side. `owner` names the row that holds the value: copied to
 * another row, it does not open.
 */
export interface Vault {
  seal(value: unknown, owner: string): Uint8Array<ArrayBuffer>;
  /** Throws unless this key sealed exactly these bytes for this owner. */
  open<T>(sealed: Uint8Array, owner: string): T;
}

const FORMAT = 1;
const CIPHER = 'aes-256-gcm';
const KEY_ID_BYTES = 8;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function createVault(secretKey: string): Vault {
  const derive = (purpose: string, bytes: number) => Buffer.from(hkdfSync('sha256', secretKey, 'weft', purpose, bytes));
  const key = derive('secrets', 32);
  const header = Buffer.concat([Buffer.of(FORMAT), derive('key id', KEY_ID_BYTES)]);
  const tagAt = header.length + NONCE_BYTES;
  const ciphertextAt = tagAt + TAG_BYTES;

  return {
    seal(value, owner) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(owner));
      const ciphertext = Buffer.concat([cipher.update(encodeJson(value)), cipher.final()]);
      return Buffer.concat([header, nonce, cipher.getAuthTag(), ciphertext]);
    },

    open(sealed, owner) {
      if (!header.equals(sealed.subarray(0, header.length))) throw new Error('Sealed under another key or format');
      const nonce = sealed.subarray(header.length, tagAt);
      const decipher = createDecipheriv(CIPHER, key, nonce, { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(owner))
        .setAuthTag(sealed.subarray(tagAt, ciphertextAt));
      return decodeJson(Buffer.concat([decipher.update(sealed.subarray(ciphertextAt)), decipher.final()]));
    },
  };
}
