import { z } from 'zod';
import { StepError } from '../base/errors.js';
import type { Json } from '../base/json.js';
import { value } from '../ir/parts.js';
import { coerce } from '../ir/values/coerce.js';
import { parseDate } from '../ir/values/dates.js';
import { show } from '../ir/values/wording.js';
import { defineNodeType } from './node-type.js';
import { checkOneOf } from './one-of.js';

const CENTURY_MS = 100 * 365 * 24 * 60 * 60 * 1000;
const duration = { type: 'number', minimum: 0, maximum: CENTURY_MS, required: true } as const;
const HOW_TO_WRITE_A_TIME = 'Write a time as 2030-01-31 or 2030-01-31T09:00:00+08:00. Without an offset it is in UTC.';

export const waitNode = defineNodeType({
  type: 'wait',
  description: 'Pauses its branch for a duration or until a time.',
  config: z.strictObject({
    durationMs: value({ fits: duration }).optional(),
    until: value({ fits: { type: 'string', required: true } })
      .optional()
      .describe('An ISO 8601 date or time. One that has passed does not wait.'),
  }),
  check(config) {
    const { until } = config;
    const isConstant = typeof until === 'string' && !/^\$|\{[{%]/.test(until);
    if (!isConstant || parseDate(until) !== undefined) return checkOneOf(config, ['durationMs', 'until']);
    const message = `${show(until)} is not a time.`;
    return [{ code: 'TYPE_MISMATCH', severity: 'ERROR', path: '/until', message, hint: HOW_TO_WRITE_A_TIME }];
  },
  effect: 'wait',
  input({ config: { durationMs, until = null }, resolve, now }) {
    const instant =
      durationMs === undefined
        ? instantOf(resolve.value(until))
        : now.getTime() + Number(coerce(resolve.value(durationMs), duration, 'durationMs'));
    return { until: new Date(Math.max(Math.ceil(instant), now.getTime())).toISOString() };
  },
  request: ({ input }) => ({ kind: 'timer', dueAt: new Date(input.until) }),
});

function instantOf(until: Json): number {
  const instant = typeof until === 'string' ? parseDate(until) : undefined;
  if (instant !== undefined) return instant;
  throw new StepError('TYPE_MISMATCH', `\`until\` is ${show(until)}, which is not a time.`, {
    hint: HOW_TO_WRITE_A_TIME,
  });
}
