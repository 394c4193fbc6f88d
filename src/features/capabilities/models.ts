import { type ModelSettings, modelKind } from '../../capabilities/models/model.js';
import type { RequestContext } from '../context.js';
import type { Registered } from './capabilities.js';
import { type Trial, tryCapability } from './try-capability.js';

export { modelKind };
export type Model = Registered<ModelSettings>;

export function tryModel(ctx: RequestContext, input: { modelId: string; prompt?: string | null }): Promise<Trial> {
  const messages = [{ role: 'user' as const, content: input.prompt ?? 'Reply with the word ok.' }];
  return tryCapability(ctx, modelKind, input.modelId, async ({ models }, name, options) => {
    const { text, usage } = await models.chat(name, { ...options, messages, onToken() {}, onUsage() {} });
    return { text, usage };
  });
}
