import { z } from 'zod';
import { type Json, type JsonObject, isJsonObject } from '../../base/json.js';
import { keyedSchema } from '../../ir/names.js';
import { capability, mapping, template, value } from '../../ir/parts.js';
import { fieldOfSchema } from '../../ir/schema-field.js';
import { type Exchange, defineNodeType } from '../node-type.js';
import { invalid } from '../one-of.js';
import type { ChatMessage } from '../ports/models.js';
import { ask, correction } from './ask.js';
import { withAttachments } from './attachments.js';
import { memorySchema, remembered, withMemory } from './memory.js';
import { modelOptions } from './model-options.js';
import { askingFor, checkOutputSchema, readOutput, requireFit } from './output-schema.js';
import { askWithTools } from './rounds.js';
import { openToolbox } from './toolbox.js';

const TOOL_ROUNDS = 10;
const TOOL_TIMEOUT_MS = 10_000;

const message = z.strictObject({ role: z.enum(['system', 'user', 'assistant']), template: template() });

export const llmNode = defineNodeType({
  type: 'llm',
  description: 'Asks a registered model, and streams its reply.',
  config: z.strictObject({
    model: capability('model'),
    systemTemplate: template().optional().describe('The first message.'),
    messages: z
      .array(message)
      .optional()
      .meta({ default: [] })
      .describe('Sent between the system message and the prompt.'),
    promptTemplate: template().optional().describe("The last message, sent as the user's."),
    inputMapping: mapping().optional().describe('Values that the templates see besides the state.'),
    temperature: z.number().min(0).max(2).optional(),
    maxTokens: z.int().min(1).optional(),
    modelOptions: modelOptions.optional().describe("Further settings, in the provider's own words."),
    outputSchema: keyedSchema().optional().describe('A JSON Schema. With it, `output` is the JSON in the reply.'),
    attachments: value().optional().describe('An image file, or a list of them.'),
    fallbackModels: z.array(capability('model')).max(8).optional().describe('Asked in turn if `model` fails.'),
    tools: z.array(capability('tool')).max(128).optional().describe('The tools that the model may call.'),
    maxToolRounds: z
      .int()
      .min(1)
      .max(100)
      .optional()
      .meta({ default: TOOL_ROUNDS })
      .describe(`By default ${TOOL_ROUNDS}.`),
    toolTimeoutMs: z
      .int()
      .min(1)
      .optional()
      .meta({ default: TOOL_TIMEOUT_MS })
      .describe(`For each tool call. By default ${TOOL_TIMEOUT_MS}.`),
    memory: memorySchema.optional(),
    reply: z.boolean().optional().meta({ default: false }).describe('Streams its text into the chat.'),
  }),
  result: ({ outputSchema, fallbackModels, tools }) => ({
    output: outputSchema ? fieldOfSchema(outputSchema) : { type: 'string' },
    text: { type: 'string' },
    reasoning: { type: 'string' },
    usage: {
      type: 'object',
      properties: { inputTokens: { type: 'integer' }, outputTokens: { type: 'integer' }, costUsd: { type: 'number' } },
    },
    ...(fallbackModels && { model: { type: 'string' } }),
    ...(tools && { rounds: { type: 'array' } }),
  }),
  check({ systemTemplate, messages, promptTemplate, outputSchema }) {
    const problems = outputSchema ? checkOutputSchema(outputSchema) : [];
    if (systemTemplate || messages?.length || promptTemplate) return problems;
    return [invalid('', 'The node has nothing to say to the model.', 'Add a `promptTemplate`.'), ...problems];
  },
  effect: 'model',
  replyAt: ({ reply }) => (reply ? { side: 'output', key: 'text' } : undefined),
  remembers: ({ memory }) => memory?.turns,
  input({ config, resolve, chat }): { messages: ChatMessage[]; attachments?: Json; memory?: Exchange[] } {
    const all = [
      { role: 'system', template: config.systemTemplate },
      ...(config.messages ?? []),
      { role: 'user', template: config.promptTemplate },
    ] as const;
    const messages: ChatMessage[] = all.flatMap(({ role, template: source }) =>
      source ? [{ role, content: resolve.template(source) }] : [],
    );
    // Otherwise the model would be shown every message but the one that it is to answer.
    if (config.memory && chat && messages.every(({ role }) => role !== 'user')) {
      messages.push({ role: 'user', content: chat.sys.message || '(empty)' });
    }
    return {
      messages,
      ...remembered(config.memory, chat),
      ...(config.attachments !== undefined && { attachments: resolve.value(config.attachments) }),
    };
  },
  async execute(call): Promise<JsonObject> {
    const { config, input, previous } = call;
    const { outputSchema, temperature, maxTokens, tools, fallbackModels } = config;
    const models = [config.model, ...(fallbackModels ?? [])];
    const written = outputSchema ? askingFor(outputSchema, input.messages) : input.messages;
    const messages = withMemory(await withAttachments(call, written, input.attachments ?? null), input.memory);
    const question = { messages, temperature, maxTokens, options: config.modelOptions };
    const added = correction(isJsonObject(previous?.result) && previous.result.text, previous?.message);

    const { text, reasoning, usage, model, rounds } = tools?.length
      ? await askWithTools(call, {
          models,
          question,
          correction: added,
          toolbox: await openToolbox(call, tools, config.toolTimeoutMs ?? TOOL_TIMEOUT_MS),
          maxRounds: config.maxToolRounds ?? TOOL_ROUNDS,
        })
      : { ...(await ask(call, models, { ...question, messages: [...messages, ...added] })), rounds: [] };
    const output = outputSchema ? readOutput(outputSchema, text) : text;
    return { output, text, reasoning, usage, ...(fallbackModels && { model }), ...(tools && { rounds }) };
  },
  // A reply is refused here and not by the call, so that the failed attempt keeps it for the next one to show.
  conclude({ config: { outputSchema }, result: { output = null, text } }) {
    if (outputSchema) requireFit(outputSchema, output, typeof text === 'string' ? text : '');
    return {};
  },
});
