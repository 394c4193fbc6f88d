import { z } from 'zod';
import { defineNodeType } from './node-type.js';

export const startNode = defineNodeType({
  type: 'start',
  description: 'Where a run begins. Several starts run in parallel.',
  config: z.strictObject({}),
  flow: 'start',
  effect: 'none',
});
