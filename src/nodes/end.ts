import { z } from 'zod';
import { StepError } from '../base/errors.js';
import { mapping, template } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';
import { invalid } from './one-of.js';

export const endNode = defineNodeType({
  type: 'end',
  description: 'Ends a path, and gives its share of the output.',
  config: z.strictObject({
    output: mapping().optional().describe('By default, the whole state without its sensitive fields.'),
    terminate: z
      .boolean()
      .optional()
      .meta({ default: false })
      .describe('Ends the run at once, with this output alone.'),
    break: z.boolean().optional().meta({ default: false }).describe('In the body of a loop: no further pass begins.'),
    failWith: template().optional().describe('Fails with this message.'),
  }),
  flow: 'end',
  output: ({ output, terminate = false, failWith }) =>
    failWith === undefined ? { keys: output ? Object.keys(output) : 'state', alone: terminate } : undefined,
  check(config, { inBody }) {
    if (!config.break || inBody) return [];
    const hint = 'Remove `break`. To end the whole run at once, use `terminate`.';
    return [invalid('/break', 'The node is in the body of no loop, so there is nothing to break out of.', hint)];
  },
  effect: 'none',
  conclude({ config, resolve }) {
    if (config.failWith !== undefined) {
      throw new StepError('WORKFLOW_FAILED', resolve.template(config.failWith), { verbatim: true });
    }
    return {
      yields: config.output ? resolve.mapping(config.output) : 'state',
      stops: config.terminate ? 'run' : config.break ? 'loop' : undefined,
    };
  },
});
