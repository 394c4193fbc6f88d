import { StepError, messageOf } from '../../base/errors.js';
import type { Logger } from '../../base/log.js';
import type { Capability } from '../../db/database.js';
import type { Vault } from '../secrets/vault.js';

/** The encrypted part of a capability. It is a stored format. */
interface Sealed {
  secrets: unknown;
  /** What it was made from, which an update amends. */
  registration: Record<string, unknown>;
}

type Identity = Pick<Capability, 'id' | 'tenantId' | 'kind' | 'name'>;

export interface Sealer {
  seal(identity: Identity, sealed: Sealed): Uint8Array<ArrayBuffer>;
  unseal(row: Capability): Sealed;
}

export function ownerOf({ id, tenantId, kind }: Omit<Identity, 'name'>): string {
  return JSON.stringify([id, tenantId, kind]);
}

export function createSealer(vault: Vault, log: Logger): Sealer {
  return {
    seal: (identity, sealed) => vault.seal(sealed, ownerOf(identity)),
    unseal(row) {
      try {
        return vault.open<Sealed>(row.secrets, ownerOf(row));
      } catch (error) {
        log.error(
          { tenantId: row.tenantId, capabilityId: row.id, cause: messageOf(error) },
          'Could not decrypt the secrets of a capability',
        );
        throw new StepError('SECRET_UNREADABLE', `The secrets of the ${row.kind} "${row.name}" cannot be decrypted.`, {
          hint: 'Ask the operator to restore the WEFT_SECRET_KEY that it was registered under.',
        });
      }
    },
  };
}
