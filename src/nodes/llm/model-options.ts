import { z } from 'zod';
import { keyedSchema } from '../../ir/names.js';

/**
 * Keys of a request's body, in the providers' own words. They are listed because gateways take other keys of the body
 * for an address, a key or another model, which only whoever registers a model may choose.
 */
export const modelOptions = z
  .strictObject({
    top_p: z.number(),
    top_k: z.int(),
    min_p: z.number(),
    seed: z.int(),
    stop: z.union([z.string(), z.array(z.string())]),
    frequency_penalty: z.number(),
    presence_penalty: z.number(),
    repetition_penalty: z.number(),
    logit_bias: keyedSchema(),
    response_format: keyedSchema(),
    parallel_tool_calls: z.boolean(),
    verbosity: z.string(),
    user: z.string(),
    reasoning_effort: z.string(),
    thinking: keyedSchema(),
    enable_thinking: z.boolean(),
    thinking_budget: z.int(),
    enable_search: z.boolean(),
    chat_template_kwargs: z.strictObject({ enable_thinking: z.boolean(), thinking: z.boolean() }).partial(),
    output_config: keyedSchema(),
    cache_control: keyedSchema(),
  })
  .partial();
