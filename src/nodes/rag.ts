import { z } from 'zod';
import type { Json } from '../base/json.js';
import { capability, mapping, value } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';
import { DEFAULT_TOP_K, LARGEST_TOP_K } from './ports/knowledge.js';

export const ragNode = defineNodeType({
  type: 'rag',
  description: 'Finds the passages of a knowledge base that best match a query.',
  config: z.strictObject({
    knowledgeBase: capability('knowledgeBase'),
    query: value().describe('What to look for.'),
    topK: z.int().min(1).max(LARGEST_TOP_K).default(DEFAULT_TOP_K).describe('The most passages to give.'),
    filter: mapping({ unordered: true })
      .optional()
      .describe('The metadata that a document must have: a value, or any of a list.'),
  }),
  result: {
    text: { type: 'string' },
    documents: {
      type: 'array',
      items: {
        type: 'object',
        properties: {
          documentId: { type: 'string' },
          documentName: { type: 'string' },
          position: { type: 'integer' },
          text: { type: 'string' },
          metadata: { type: 'object' },
          score: { type: 'number' },
        },
      },
    },
  },
  effect: 'read',
  input: ({ config, resolve }): { query: string; filter: Json } => ({
    query: resolve.text(config.query),
    filter: resolve.mapping(config.filter),
  }),
  async execute({ config, input, knowledge, report, signal, idempotencyKey }) {
    const documents = await knowledge.search(
      config.knowledgeBase,
      { ...input, topK: config.topK },
      { signal, idempotencyKey, onUsage: (used) => report.usage(used) },
    );
    return { text: documents.map(({ text }) => text).join('\n\n'), documents };
  },
});
