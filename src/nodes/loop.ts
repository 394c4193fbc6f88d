import { z } from 'zod';
import { StepError } from '../base/errors.js';
import type { Json } from '../base/json.js';
import { fieldNameSchema } from '../ir/names.js';
import { body, predicate, value } from '../ir/parts.js';
import { coerce } from '../ir/values/coerce.js';
import { defineNodeType } from './node-type.js';
import { checkOneOf, invalid } from './one-of.js';

const MOST_CONCURRENT = 1000;
const list = { type: 'array' } as const;
const count = { type: 'integer', minimum: 0, required: true } as const;

export const loopNode = defineNodeType({
  type: 'loop',
  description: 'Runs its body for each item of a list, a number of times, or while a test is true.',
  config: z.strictObject({
    over: value({ fits: list }).optional().describe('The list. Null counts as an empty one.'),
    times: value({ fits: count }).optional(),
    while: predicate().optional().describe('Tested before each pass.'),
    maxIterations: z.int().min(1).optional().describe('More passes than this fail the loop. `while` needs it.'),
    itemAs: fieldNameSchema.default('item'),
    indexAs: fieldNameSchema.default('index'),
    concurrency: z.int().min(1).max(MOST_CONCURRENT).default(1),
    onItemError: z.enum(['fail', 'skip', 'null']).default('fail'),
    body: body(),
  }),
  result: { results: { type: 'array' }, count: { type: 'integer' } },
  passes: ({ over, itemAs, indexAs, concurrency }, typeOf) => ({
    fields: {
      [itemAs]: over === undefined ? { type: 'integer' } : (typeOf(over).items ?? { type: 'any' }),
      [indexAs]: { type: 'integer' },
    },
    concurrent: concurrency > 1,
  }),
  check(config) {
    const problems = checkOneOf(config, ['over', 'times', 'while']);
    if (config.itemAs === config.indexAs) {
      problems.push(invalid('/indexAs', 'The item and the index have the same name.', 'Rename one of them.'));
    }
    if (config.while === undefined) return problems;
    if (config.maxIterations === undefined) {
      problems.push(invalid('/while', 'A `while` loop might never end.', 'Add `maxIterations`.'));
    }
    if (config.concurrency > 1) {
      const message = 'A `while` loop tests before each pass, so its passes cannot run at the same time.';
      problems.push(invalid('/concurrency', message, 'Remove `concurrency`, or loop `over` a list.'));
    }
    return problems;
  },
  effect: 'passes',
  input({ config, resolve, limits }): { items?: Json[]; times?: number } {
    if (config.while !== undefined) return {};
    const items =
      config.over === undefined ? undefined : ((coerce(resolve.value(config.over), list, 'over') ?? []) as Json[]);
    const times = items?.length ?? Number(coerce(resolve.value(config.times ?? null), count, 'times'));
    checkPasses(times, config.maxIterations, limits.loopItems);
    return items ? { items } : { times };
  },
  schedule: ({ config, input }) => ({
    count: input.items?.length ?? input.times,
    concurrency: config.concurrency,
    onError: config.onItemError,
  }),
  continues({ config, resolve, limits, index }) {
    if (config.while === undefined || !resolve.test(config.while).passed) return false;
    checkPasses(index + 1, config.maxIterations, limits.loopItems);
    return true;
  },
  variables: ({ config, input, index }) => ({
    [config.itemAs]: input.items ? (input.items[index] ?? null) : index,
    [config.indexAs]: index,
  }),
});

function checkPasses(passes: number, maxIterations = Infinity, loopItems: number): void {
  if (passes > maxIterations) {
    throw new StepError('ITERATION_LIMIT', `It needs more passes than its \`maxIterations\` of ${maxIterations}.`, {
      hint: 'Check what ends the loop, or raise `maxIterations`.',
    });
  }
  if (passes > loopItems) {
    throw new StepError(
      'LIMIT_EXCEEDED',
      `It needs more passes than the limit of ${loopItems} items in a loop (WEFT_LIMIT_LOOP_ITEMS).`,
      {
        hint: 'Split the work over several runs.',
      },
    );
  }
}
