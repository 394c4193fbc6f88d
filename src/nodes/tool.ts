import { z } from 'zod';
import { capability, mapping } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';

export const toolNode = defineNodeType({
  type: 'tool',
  description: 'Calls a registered tool.',
  config: z.strictObject({
    toolName: capability('tool', { resultKey: 'result' }),
    inputMapping: mapping().optional().describe("The tool's inputs."),
  }),
  result: { result: { type: 'any' } },
  effect: 'write',
  idempotent: async ({ config, tools }) => (await tools.describe(config.toolName)).idempotent,
  async execute({ config, input, tools, signal, idempotencyKey }) {
    return { result: await tools.call(config.toolName, input, { signal, idempotencyKey }) };
  },
});
