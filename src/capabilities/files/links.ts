import type { Clock } from '../../base/clock.js';
import type { Signer } from '../secrets/signer.js';

/** URLs that let whoever has one download one file for a while, with no credential. */
export interface FileLinks {
  urlOf(tenantId: string, fileId: string): string;
  /** The file's tenant, if the token is for this file and has not expired. */
  verify(fileId: string, token: string): string | undefined;
}

type Claim = [tenantId: string, fileId: string, expiresAt: number];

const PURPOSE = 'file download';

/** Lets a token be recognised in a reply, however the URL around it was escaped. */
export const PREFIX = 'weftlink_';
/** It matches without a signature too. Failing there would scan a text that repeats the prefix once for each. */
const TOKENS = new RegExp(`${PREFIX}[\\w-]+(\\.[\\w-]+)?`, 'g');

/** A link lasts to the end of the next period, so a call that is retried soon usually sends the very same body. */
const PERIOD_MS = 15 * 60_000;

export function createFileLinks(signer: Signer, clock: Clock, publicUrl: () => string): FileLinks {
  return {
    urlOf(tenantId, fileId) {
      const expiresAt = (Math.floor(clock.now().getTime() / PERIOD_MS) + 2) * PERIOD_MS;
      return `${publicUrl()}/files/${fileId}?token=${PREFIX}${signer.sign(PURPOSE, [tenantId, fileId, expiresAt])}`;
    },
    verify(fileId, token) {
      const [tenantId, signedId, expiresAt = 0] = signer.verify<Claim>(PURPOSE, token.slice(PREFIX.length)) ?? [];
      return signedId === fileId && clock.now().getTime() < expiresAt ? tenantId : undefined;
    },
  };
}

/** A service may repeat the link that it was sent, and its reply goes into the trace. */
export function hideLinks(reply: string): string {
  return reply.replace(TOKENS, (found, signature) => (signature ? '[secret]' : found));
}
