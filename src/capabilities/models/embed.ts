import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { StepError } from '../../base/errors.js';
import type { ModelCallOptions } from '../../nodes/ports/models.js';
import type { Send } from '../outbound/send.js';
import { usageOf } from './cost.js';
import { type Model, urlOf } from './model.js';

/** The most that every common server takes by default, except Qwen's. */
const TEXTS_AT_ONCE = 32;
const QWEN_TEXTS_AT_ONCE = 10;

const count = z.int32().nonnegative().optional();
const replySchema = z.object({
  data: z.array(z.object({ index: count, embedding: z.array(z.number()).min(1) })),
  usage: z.object({ prompt_tokens: count, total_tokens: count }).nullish().catch(null),
});

export function textsAtOnce({ baseUrl }: Model): number {
  return new URL(baseUrl).hostname.endsWith('.aliyuncs.com') ? QWEN_TEXTS_AT_ONCE : TEXTS_AT_ONCE;
}

/** LangChain's embeddings client drops the usage, so the request is made here. */
export async function embed(send: Send, model: Model, texts: string[], options: ModelCallOptions): Promise<number[][]> {
  if (model.provider === 'ANTHROPIC') {
    throw new StepError('MODEL_REFUSED', `${model.endpoint.subject} is Anthropic's, which makes no embeddings.`, {
      hint: 'Name an embedding model that is registered as OPENAI_COMPATIBLE.',
    });
  }
  const size = textsAtOnce(model);
  const vectors: number[][] = [];
  for (let from = 0; from < texts.length; from += size) {
    const idempotencyKey = `${options.idempotencyKey}-${from}`;
    vectors.push(...(await embedBatch(send, model, texts.slice(from, from + size), { ...options, idempotencyKey })));
  }
  if (vectors.some(({ length }) => length !== vectors[0]?.length)) throw unusable(model, 'they differ in length');
  return vectors;
}

async function embedBatch(send: Send, model: Model, input: string[], options: ModelCallOptions): Promise<number[][]> {
  const { body } = await send(model.endpoint, {
    method: 'POST',
    url: urlOf(model, '/embeddings'),
    headers: { 'content-type': 'application/json', 'idempotency-key': options.idempotencyKey },
    body: JSON.stringify({ model: model.model, input, encoding_format: 'float' }),
    signal: options.signal,
  });
  const { data, usage } = readReply(model, await text(body));
  const tokens = usage?.prompt_tokens ?? usage?.total_tokens;
  options.onUsage(usageOf(model, tokens === undefined ? undefined : { input: tokens, output: 0 }));

  const byIndex = new Map(data.map(({ index, embedding }, place) => [index ?? place, embedding]));
  return input.map((_, index) => {
    const vector = byIndex.get(index);
    if (vector && data.length === input.length) return vector;
    throw unusable(model, 'there is not one for each text');
  });
}

function readReply(model: Model, body: string): z.infer<typeof replySchema> {
  try {
    return replySchema.parse(JSON.parse(body));
  } catch {
    throw unusable(model, 'they are not lists of numbers');
  }
}

function unusable({ endpoint }: Model, cause: string): StepError {
  return new StepError('MODEL_REPLY_INVALID', `${endpoint.subject} sent embeddings that cannot be used: ${cause}.`, {
    hint: 'Ask a developer to check that it is an embedding model.',
    retryable: true,
  });
}
