import { z } from 'zod';
import type { NodeKeys } from '../ir/workflow.js';
import { capability, mapping } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';
import { invalid } from './one-of.js';

export const agentNode = defineNodeType({
  type: 'agent',
  description: 'Calls a registered agent.',
  config: z.strictObject({
    agent: capability('agent', { resultKey: 'output' }),
    mode: z
      .enum(['sync', 'async', 'detached'])
      .default('sync')
      .describe('Whether its answer is waited for here, at a later `wait`, or not at all.'),
    inputMapping: mapping().optional().describe("The agent's inputs."),
  }),
  result: { output: { type: 'any' } },
  background: ({ mode }) => mode === 'async',
  check(config) {
    const has = (key: keyof NodeKeys | 'errorNext') => key in config;
    if (config.mode === 'detached' && has('outputMapping')) {
      const hint = 'Remove `outputMapping`, or use the mode `async` with a `wait`.';
      return [invalid('/outputMapping', 'A detached agent gives no result to map.', hint)];
    }
    const message = 'The flow has gone on by the time that an asynchronous agent fails.';
    return (config.mode === 'async' ? (['errorNext', 'errorMapping'] as const) : [])
      .filter(has)
      .map((key) => invalid(`/${key}`, message, `Move \`${key}\` to the \`wait\` that names this node.`));
  },
  effect: 'wait',
  request: () => ({ kind: 'callback' }),
  callee: {
    name: ({ agent }) => agent,
    detached: ({ mode }) => mode === 'detached',
    send: ({ agents, config, input, waitId, signal, idempotencyKey }) =>
      agents.send(config.agent, input, { waitId, signal, idempotencyKey }),
  },
});
