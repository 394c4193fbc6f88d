import { PREFIX } from '../files/links.js';
import type { Signer } from '../secrets/signer.js';

/** URLs that let whoever has one answer one wait. The wait's row decides whether it still can, so a token has no expiry. */
export interface Callbacks {
  urlOf(tenantId: string, waitId: string): string;
  verify(token: string): { tenantId: string; waitId: string } | undefined;
}

const PURPOSE = 'agent callback';

/** A token has the prefix of a file's link, and so is hidden in the same way wherever a service repeats it. */
export function createCallbacks(signer: Signer, publicUrl: () => string): Callbacks {
  return {
    urlOf: (tenantId, waitId) =>
      `${publicUrl()}/callbacks?token=${PREFIX}${signer.sign(PURPOSE, { tenantId, waitId })}`,
    verify: (token) => (token.startsWith(PREFIX) ? signer.verify(PURPOSE, token.slice(PREFIX.length)) : undefined),
  };
}
