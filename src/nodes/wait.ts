import { z } from 'zod';
import { StepError } from '../base/errors.js';
import type { Json } from '../base/json.js';
import { awaited, targets, value } from '../ir/parts.js';
import { coerce } from '../ir/values/coerce.js';
import { parseDate } from '../ir/values/dates.js';
import { show } from '../ir/values/wording.js';
import { defineNodeType } from './node-type.js';
import { checkOneOf, invalid } from './one-of.js';

const CENTURY_MS = 100 * 365 * 24 * 60 * 60 * 1000;
export const duration = { type: 'number', minimum: 0, maximum: CENTURY_MS, required: true } as const;
const HOW_TO_WRITE_A_TIME = 'Write a time as 2030-01-31 or 2030-01-31T09:00:00+08:00. Without an offset it is in UTC.';

export const waitNode = defineNodeType({
  type: 'wait',
  description: 'Pauses its branch for a duration, until a time, or until an asynchronous agent has answered.',
  config: z.strictObject({
    durationMs: value({ fits: duration }).optional(),
    until: value({ fits: { type: 'string', required: true } })
      .optional()
      .describe('An ISO 8601 date or time. One that has passed does not wait.'),
    forAgent: awaited()
      .optional()
      .describe('The id of an asynchronous `agent` node, whose `outputMapping` applies here.'),
    dueInMs: value({ fits: duration }).optional().describe('How long to wait for the agent.'),
    timeoutNext: targets({ withoutResult: true })
      .optional()
      .describe('Taken when the agent is late. Without it, lateness fails the step.'),
  }),
  check(config) {
    const { until, forAgent, dueInMs, timeoutNext } = config;
    if (forAgent === undefined && dueInMs !== undefined) {
      return [invalid('/dueInMs', '`dueInMs` is only for a wait with `forAgent`.', 'To pause, use `durationMs`.')];
    }
    if (timeoutNext && dueInMs === undefined) {
      return [invalid('/timeoutNext', 'Without `dueInMs` the wait is never late.', 'Add `dueInMs`, or remove this.')];
    }
    const isConstant = typeof until === 'string' && !/^\$|\{[{%]/.test(until);
    if (!isConstant || parseDate(until) !== undefined) return checkOneOf(config, ['durationMs', 'until', 'forAgent']);
    const message = `${show(until)} is not a time.`;
    return [{ code: 'TYPE_MISMATCH', severity: 'ERROR', path: '/until', message, hint: HOW_TO_WRITE_A_TIME }];
  },
  effect: 'wait',
  input({ config, resolve, now }): { until: string | null } {
    const key = config.forAgent === undefined ? 'durationMs' : 'dueInMs';
    const length = config[key];
    if (key === 'dueInMs' && length === undefined) return { until: null };
    const instant =
      length === undefined
        ? instantOf(resolve.value(config.until ?? null))
        : now.getTime() + Number(coerce(resolve.value(length), duration, key));
    return { until: new Date(Math.max(Math.ceil(instant), now.getTime())).toISOString() };
  },
  request: ({ input }) => ({ kind: 'timer', dueAt: input.until === null ? undefined : new Date(input.until) }),
  overdue({ config: { forAgent, timeoutNext } }) {
    if (forAgent === undefined) return {};
    if (timeoutNext) return { exit: 'timeoutNext' };
    throw new StepError('OVERDUE', `"${forAgent}" did not answer in time.`, {
      hint: 'Raise `dueInMs`, or add a `timeoutNext` to go on without the answer.',
    });
  },
});

function instantOf(until: Json): number {
  const instant = typeof until === 'string' ? parseDate(until) : undefined;
  if (instant !== undefined) return instant;
  throw new StepError('TYPE_MISMATCH', `\`until\` is ${show(until)}, which is not a time.`, {
    hint: HOW_TO_WRITE_A_TIME,
  });
}
