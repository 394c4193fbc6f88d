import { z } from 'zod';
import { assignments, fieldNames } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';

export const assignNode = defineNodeType({
  type: 'assign',
  description: 'Sets fields of the state.',
  config: z.strictObject({
    set: assignments().optional().describe('Values by field. All are read before any is written.'),
    reset: fieldNames().optional().describe('Fields to put back to their defaults, before `set` is written.'),
  }),
  effect: 'none',
  conclude: ({ config, resolve }) => ({ reset: config.reset, writes: resolve.mapping(config.set) }),
});
