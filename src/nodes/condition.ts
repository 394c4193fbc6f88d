import { z } from 'zod';
import { StepError } from '../base/errors.js';
import { predicate, targets } from '../ir/parts.js';
import { type BranchDecision, defineNodeType } from './node-type.js';

export const conditionNode = defineNodeType({
  type: 'condition',
  description: 'Takes the first branch whose test is true.',
  config: z.strictObject({
    branches: z.array(z.strictObject({ when: predicate({ otherwise: 'defaultNext' }), next: targets() })).min(1),
    defaultNext: targets().optional().describe('Taken when no test is true.'),
  }),
  flow: 'choose',
  effect: 'none',
  conclude({ config, resolve }) {
    const branches: BranchDecision[] = [];
    for (const [index, { when, next }] of config.branches.entries()) {
      const { passed, values } = resolve.test(when);
      branches.push({ when, values, taken: passed, next });
      if (passed) return { exit: `branches/${index}/next`, branches };
    }
    if (!config.defaultNext) {
      throw new StepError('NO_BRANCH_TAKEN', 'None of its tests was true.', {
        hint: 'A field that it tests may be empty. Add a `defaultNext` for whatever the branches do not cover.',
      });
    }
    return {
      exit: 'defaultNext',
      branches: [...branches, { when: null, values: {}, taken: true, next: config.defaultNext }],
    };
  },
});
