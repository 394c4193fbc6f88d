import { z } from 'zod';
import { UserError } from '../../base/errors.js';
import { type Endpoint, createEndpoint, isHttpUrl } from '../outbound/endpoint.js';
import type { Definition, Kind } from '../registry/kind.js';
import { capabilityName, parseRegistration } from '../registry/registration.js';

const providers = ['OPENAI_COMPATIBLE', 'ANTHROPIC'] as const;

export interface ModelSettings {
  provider: (typeof providers)[number];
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

const DEFAULT_URLS = { OPENAI_COMPATIBLE: 'https://api.openai.com/v1', ANTHROPIC: 'https://api.anthropic.com' };
const price = z.number().nonnegative().nullish();

const registration = z.strictObject({
  name: capabilityName,
  provider: z.enum(providers),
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
    secrets: { baseUrl: baseUrl ?? DEFAULT_URLS[provider], apiKey: apiKey || undefined },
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
    endpoint: createEndpoint(capability, baseUrl, keyHeader(settings, apiKey)),
  }),
};

function keyHeader({ provider }: ModelSettings, apiKey: string | undefined): Record<string, string> {
  if (apiKey === undefined) return {};
  return provider === 'ANTHROPIC' ? { 'x-api-key': apiKey } : { authorization: `Bearer ${apiKey}` };
}

/** Anthropic's address is commonly written without `/v1`, and sometimes with it. */
export function urlOf({ provider, baseUrl }: Model, path: string): URL {
  const url = new URL(baseUrl);
  const base = url.pathname.replace(/\/$/, '');
  url.pathname = provider === 'ANTHROPIC' && !base.endsWith('/v1') ? `${base}/v1${path}` : base + path;
  return url;
}
