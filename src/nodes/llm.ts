import { createHash } from 'node:crypto';
import { z } from 'zod';
import { isJsonObject } from '../base/json.js';
import { capability, mapping, template } from '../ir/parts.js';
import { type CallContext, defineNodeType } from './node-type.js';
import type { ChatMessage } from './ports.js';

const message = z.strictObject({ role: z.enum(['system', 'user', 'assistant']), template: template() });

export const llmNode = defineNodeType({
  type: 'llm',
  description: 'Asks a registered model, and streams its reply.',
  config: z.strictObject({
    model: capability('model'),
    systemTemplate: template().optional().describe('The first message.'),
    messages: z.array(message).optional().describe('Sent between the system message and the prompt.'),
    promptTemplate: template().optional().describe("The last message, sent as the user's."),
    inputMapping: mapping().optional().describe('Values that the templates see besides the state.'),
    temperature: z.number().min(0).max(2).optional(),
    maxTokens: z.int().min(1).optional(),
  }),
  result: {
    output: { type: 'string' },
    text: { type: 'string' },
    reasoning: { type: 'string' },
    usage: {
      type: 'object',
      properties: { inputTokens: { type: 'integer' }, outputTokens: { type: 'integer' }, costUsd: { type: 'number' } },
    },
  },
  check({ systemTemplate, messages, promptTemplate }) {
    if (systemTemplate || messages?.length || promptTemplate) return [];
    const problem = { message: 'The node has nothing to say to the model.', hint: 'Add a `promptTemplate`.' };
    return [{ code: 'IR_INVALID', severity: 'ERROR', path: '', ...problem }];
  },
  effect: 'model',
  input({ config: { systemTemplate, messages = [], promptTemplate }, resolve }): { messages: ChatMessage[] } {
    const all = [
      { role: 'system', template: systemTemplate },
      ...messages,
      { role: 'user', template: promptTemplate },
    ] as const;
    return {
      messages: all.flatMap(({ role, template: source }) =>
        source ? [{ role, content: resolve.template(source) }] : [],
      ),
    };
  },
  async execute({ config, input, previous, models, report, signal, idempotencyKey }) {
    const added = correction(previous);
    const { text, reasoning, usage } = await models.chat(config.model, {
      messages: [...input.messages, ...added],
      temperature: config.temperature,
      maxTokens: config.maxTokens,
      signal,
      // A second ask is another request: under the first one's key, a provider may replay the reply that did not fit.
      idempotencyKey: added.length === 0 ? idempotencyKey : `${idempotencyKey}-${digest(added)}`,
      onToken: (piece) => report.token(piece),
      onUsage: (used) => report.usage(used),
    });
    return { output: text, text, reasoning, usage };
  },
});

/** Shows the model a reply of its own that did not fit, and says why. */
function correction(previous: CallContext<unknown, unknown>['previous']): ChatMessage[] {
  if (!isJsonObject(previous?.result) || typeof previous.result.text !== 'string') return [];
  return [
    // Some providers refuse a message with no content.
    { role: 'assistant', content: previous.result.text || '(no reply)' },
    { role: 'user', content: `That reply could not be used. ${previous.message}\nReply again, with only the answer.` },
  ];
}

function digest(messages: ChatMessage[]): string {
  return createHash('sha256').update(JSON.stringify(messages)).digest('hex').slice(0, 8);
}
