import { z } from 'zod';
import { decodeJson } from '../../base/json.js';
import type { Transaction } from '../../db/database.js';
import type { ModelSettings } from '../models/model.js';
import type { Kind } from '../registry/kind.js';
import { capabilityName, parseRegistration } from '../registry/registration.js';

/** Stands for the owner of global knowledge bases where a tenant's id is needed. It owns no rows. */
export const OPERATOR = 'operator';

export interface BaseSettings {
  description: string | null;
  embeddingModel: string | null;
  chunkSize: number;
}

export interface Base extends BaseSettings {
  id: string;
  name: string;
  global: boolean;
}

/** Which base a row belongs to. A global base has no tenant. */
export interface BaseKey {
  baseId: string;
  tenantId: string | null;
}

/** One transaction of the base's owner. */
export type Transact = <T>(work: (tx: Transaction) => Promise<T>) => Promise<T>;

const DEFAULT_CHUNK_SIZE = 1000;

const registration = z.strictObject({
  name: capabilityName,
  description: z.string().max(4096).nullish(),
  embeddingModel: capabilityName.nullish(),
  chunkSize: z.int().min(100).max(2000).nullish(),
});

export const knowledgeBaseKind: Kind<BaseSettings, null, Base> = {
  name: 'knowledgeBase',
  define(given) {
    const { name, description = null, embeddingModel = null, chunkSize } = parseRegistration(registration, given);
    const settings = { description, embeddingModel, chunkSize: chunkSize ?? DEFAULT_CHUNK_SIZE };
    return { name, settings, secrets: null };
  },
  open: ({ id, name, global, settings }) => ({ ...settings, id, name, global }),
  uses: ({ embeddingModel }) => (embeddingModel === null ? [] : [{ kind: 'model', name: embeddingModel }]),
  brokenBy: (before: ModelSettings, after: ModelSettings) =>
    before.model === after.model ? undefined : 'its vectors no longer match those stored',
};

/** Makes every change to a base take turns, until the transaction ends. Gives its settings, unless it is gone. */
export async function lockBase(tx: Transaction, baseId: string): Promise<BaseSettings | undefined> {
  const [row] = await tx.$queryRaw<{ settings: Uint8Array }[]>`
    SELECT settings FROM capabilities WHERE id = ${baseId} FOR NO KEY UPDATE`;
  return row && decodeJson<BaseSettings>(row.settings);
}
