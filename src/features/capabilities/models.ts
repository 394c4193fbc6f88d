import { required } from '../../base/required.js';
import { type ModelSettings, modelKind } from '../../capabilities/models/model.js';
import type { CallOptions } from '../../nodes/ports.js';
import type { Models } from '../../nodes/ports/models.js';
import { NO_USAGE } from '../../nodes/usage.js';
import type { RequestContext } from '../context.js';
import type { Registered } from './capabilities.js';
import { type Trial, tryCapability } from './try-capability.js';

export { modelKind };
export type Model = Registered<ModelSettings>;

interface TrialInput {
  modelId: string;
  prompt?: string | null;
  embed?: boolean | null;
}

export function tryModel(ctx: RequestContext, { modelId, prompt, embed }: TrialInput): Promise<Trial> {
  const content = prompt ?? 'Reply with the word ok.';
  const trial = embed ? tryEmbedding : tryChat;
  return tryCapability(ctx, modelKind, modelId, ({ models }, name, options) => trial(models, name, content, options));
}

async function tryChat(models: Models, name: string, content: string, options: CallOptions) {
  const messages = [{ role: 'user' as const, content }];
  const { text, usage } = await models.chat(name, { ...options, messages, onToken() {}, onUsage() {} });
  return { text, usage };
}

async function tryEmbedding(models: Models, name: string, content: string, options: CallOptions) {
  let usage = NO_USAGE;
  const [vector] = await models.embed(name, [content], { ...options, onUsage: (used) => void (usage = used) });
  return { dimensions: required(vector).length, usage };
}
