import { createHmac, hkdfSync, timingSafeEqual } from 'node:crypto';
import { type Json, decodeJson, encodeJson } from '../../base/json.js';

/**
 * Tokens that fit in a URL and that only Weft can make. Anyone can read a token's payload. Each purpose has its own key,
 * so a token made for one is worthless for another. Expiry is for the payload to state.
 */
export interface Signer {
  sign(purpose: string, payload: Json): string;
  /** What was signed, or undefined unless one of its keys signed exactly this token for this purpose. */
  verify<T = Json>(purpose: string, token: string): T | undefined;
}

/** The first key signs, and any of them verifies. */
export function createSigner(secretKey: string, fallbackKeys: readonly string[] = []): Signer {
  const keys = [secretKey, ...fallbackKeys];

  return {
    sign: (purpose, payload) => tokenOf(secretKey, purpose, Buffer.from(encodeJson(payload)).toString('base64url')),

    verify(purpose, token) {
      const [body = ''] = token.split('.', 1);
      const given = Buffer.from(token);
      const isSigned = keys.some((key) => {
        const expected = Buffer.from(tokenOf(key, purpose, body));
        return given.length === expected.length && timingSafeEqual(given, expected);
      });
      return isSigned ? decodeJson(Buffer.from(body, 'base64url')) : undefined;
    },
  };
}

function tokenOf(secretKey: string, purpose: string, body: string): string {
  const key = Buffer.from(hkdfSync('sha256', secretKey, 'weft', `signing ${purpose}`, 32));
  return `${body}.${createHmac('sha256', key).update(body).digest('base64url')}`;
}
