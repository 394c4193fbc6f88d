import { z } from 'zod';
import { UserError } from '../../base/errors.js';
import { type Endpoint, createEndpoint, isHttpUrl } from '../outbound/endpoint.js';
import type { Definition, Kind } from '../registry/kind.js';
import { capabilityName, parseRegistration } from '../registry/registration.js';

export interface ModelSettings {
  provider: 'OPENAI_COMPATIBLE';
  /** The provider's name for it. */
  model: string;
  usdPerMillion?: { input: number; output: number };
}

/** The URL is here because any part of it may be a credential. */
interface ModelSecrets {
  baseUrl: string;
  apiKey?: string;
}

export interface Model extends ModelSettings {
  baseUrl: string;
  endpoint: Endpoint;
}

const OPENAI_URL = 'https://api.openai.com/v1';
const price = z.number().nonnegative().nullish();

const registration = z.strictObject({
  name: capabilityName,
  provider: z.literal('OPENAI_COMPATIBLE'),
  model: z.string().min(1).max(256),
  baseUrl: z.string().max(4096).refine(isHttpUrl, 'expected an http or https URL').nullish(),
  apiKey: z
    .string()
    .trim()
    .max(8192)
    .regex(/^[\x20-\x7e]*$/, 'expected printable ASCII on one line')
    .nullish(),
  inputUsdPerMillion: price,
  outputUsdPerMillion: price,
});

function defineModel(given: unknown): Definition<ModelSettings, ModelSecrets> {
  const { name, provider, model, baseUrl, apiKey, ...prices } = parseRegistration(registration, given);
  return {
    name,
    settings: { provider, model, usdPerMillion: acceptPrices(prices.inputUsdPerMillion, prices.outputUsdPerMillion) },
    secrets: { baseUrl: baseUrl ?? OPENAI_URL, apiKey: apiKey || undefined },
  };
}

function acceptPrices(input?: number | null, output?: number | null): ModelSettings['usdPerMillion'] {
  if (typeof input === 'number' && typeof output === 'number') return { input, output };
  if (typeof input !== 'number' && typeof output !== 'number') return undefined;
  const missing = typeof input === 'number' ? 'outputUsdPerMillion' : 'inputUsdPerMillion';
  throw new UserError('INPUT_INVALID', `${missing} is missing: give both prices or neither.`, missing);
}

export const modelKind: Kind<ModelSettings, ModelSecrets, Model> = {
  name: 'model',
  define: defineModel,
  credentials: { keys: ['apiKey'], sentTo: ({ secrets }) => new URL(secrets.baseUrl).origin },
  open: ({ settings, secrets: { baseUrl, apiKey }, ...capability }) => ({
    ...settings,
    baseUrl,
    endpoint: createEndpoint(capability, baseUrl, apiKey === undefined ? {} : { authorization: `Bearer ${apiKey}` }),
  }),
};
