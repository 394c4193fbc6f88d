import { z } from 'zod';
import { StepError } from '../base/errors.js';
import { mapping, template } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';

export const endNode = defineNodeType({
  type: 'end',
  description: 'Ends a path, and gives its share of the output.',
  config: z.strictObject({
    output: mapping().optional().describe('By default, the whole state without its sensitive fields.'),
    terminate: z.boolean().optional().describe('Ends the run at once, with this output alone.'),
    failWith: template().optional().describe('Fails with this message.'),
  }),
  flow: 'end',
  outputKeys: ({ output = {}, terminate, failWith }) =>
    terminate || failWith !== undefined ? [] : Object.keys(output),
  effect: 'none',
  conclude({ config, resolve }) {
    if (config.failWith !== undefined) throw new StepError('WORKFLOW_FAILED', resolve.template(config.failWith));
    return {
      yields: config.output ? resolve.mapping(config.output) : 'state',
      stops: config.terminate ? 'run' : undefined,
    };
  },
});
