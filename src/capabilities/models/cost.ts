import { calcPrice } from '@pydantic/genai-prices';
import type { Usage } from '../../nodes/ports.js';
import type { Model } from './model.js';

export interface Tokens {
  input: number;
  output: number;
  /** The part of the input that the provider had cached, and sells for less. */
  cached?: number;
  /** The part that it has put into its cache, and sells for more. */
  cacheWritten?: number;
}

/** A provider that does not count tokens leaves the cost unknown, not free. */
export function usageOf(model: Model, tokens: Tokens | undefined): Usage {
  if (!tokens) return { inputTokens: 0, outputTokens: 0, costUsd: null };
  return { inputTokens: tokens.input, outputTokens: tokens.output, costUsd: costOf(model, tokens) };
}

function costOf({ model, baseUrl, usdPerMillion }: Model, tokens: Tokens): number | null {
  const { input, output, cached = 0, cacheWritten = 0 } = tokens;
  if (usdPerMillion) return (input * usdPerMillion.input + output * usdPerMillion.output) / 1_000_000;
  const usage = {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: Math.min(cached, input),
    cache_write_tokens: cacheWritten,
  };
  // Behind a gateway the address says nothing, and the model's name alone finds its maker's list price.
  const price = calcPrice(usage, model, { providerApiUrl: baseUrl }) ?? calcPrice(usage, model);
  return price?.total_price ?? null;
}
