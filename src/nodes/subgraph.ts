import { z } from 'zod';
import { capability, mapping } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';

export const subgraphNode = defineNodeType({
  type: 'subgraph',
  description: 'Runs another workflow of the workspace as a child run, and waits for it.',
  config: z.strictObject({
    workflow: capability('workflow', { resultKey: 'output', versionKey: 'version' }).describe("The child's key."),
    version: z.string().optional().describe('By default, the one that is live when this workflow is published.'),
    inputMapping: mapping().optional().describe("The child's inputs."),
  }),
  result: { output: { type: 'object' }, runId: { type: 'string' } },
  effect: 'wait',
  request: ({ config, input }) => ({
    kind: 'child',
    child: { key: config.workflow, version: config.version ?? null, input },
  }),
});
