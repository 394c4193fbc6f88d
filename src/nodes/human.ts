import { z } from 'zod';
import { StepError } from '../base/errors.js';
import { isJsonObject, mapValues } from '../base/json.js';
import { form, mapping, targets, template, value } from '../ir/parts.js';
import { coerce } from '../ir/values/coerce.js';
import { type Assignees, checkAssignees, readAssignees } from './assignees.js';
import { defineNodeType } from './node-type.js';
import { invalid } from './one-of.js';
import { duration } from './wait.js';

const MAX_QUORUM = 100;

/** Who may decide an approval, and how many have to. Null assignees are anyone who may decide in the workspace. */
export type ApprovalTerms = { assignees: Assignees | null; quorum: number; excludeStarter: boolean };

export const humanNode = defineNodeType({
  type: 'human',
  description: 'Waits for people to approve or reject.',
  config: z.strictObject({
    title: template().optional().describe("By default, the node's name."),
    instructions: template().optional(),
    inputMapping: mapping().optional().describe('What the reviewer sees.'),
    form: form().optional().describe('What the reviewer fills in, which becomes `data`.'),
    assignees: z
      .strictObject({
        roles: value({ unordered: true }).optional().describe("A role's name, or a list of them."),
        users: value({ unordered: true })
          .optional()
          .describe("A member's email or id, or a key's id, or a list of them."),
      })
      .optional()
      .describe('Who may decide. By default, anyone who may decide approvals in the workspace.'),
    quorum: z
      .int()
      .min(1)
      .max(MAX_QUORUM)
      .optional()
      .meta({ default: 1 })
      .describe('How many have to approve. By default, 1.'),
    excludeStarter: z.boolean().optional().meta({ default: false }).describe('Whoever started the run may not decide.'),
    rejectNext: targets().optional().describe('Taken on a rejection. Without it, a rejection fails the step.'),
    dueInMs: value({ fits: duration }).optional().describe('How long there is to decide.'),
    timeoutNext: targets({ withoutResult: true })
      .optional()
      .describe('Taken when `dueInMs` has passed. Without it, lateness fails the step.'),
  }),
  check({ assignees, quorum = 1, excludeStarter = false, dueInMs, timeoutNext }) {
    const problems = assignees ? checkAssignees(assignees, quorum, excludeStarter) : [];
    if (!timeoutNext || dueInMs !== undefined) return problems;
    const neverLate = 'Without `dueInMs` the approval is never late.';
    return [...problems, invalid('/timeoutNext', neverLate, 'Add `dueInMs`, or remove this.')];
  },
  result: (config) => ({
    approved: { type: 'boolean' },
    comment: { type: 'string' },
    data: { type: 'object', properties: config.form },
    decisions: { type: 'array' },
  }),
  effect: 'wait',
  input: ({ config, resolve }) => ({
    title: config.title === undefined ? (config.name ?? config.id) : resolve.template(config.title),
    instructions: config.instructions === undefined ? null : resolve.template(config.instructions),
    context: resolve.inputs,
    form: config.form
      ? mapValues(config.form, (field) =>
          field.default === undefined ? field : { ...field, default: resolve.value(field.default) },
        )
      : null,
    ...(config.assignees && { assignees: resolve.mapping({ ...config.assignees }) }),
    ...(config.dueInMs !== undefined && { dueInMs: resolve.value(config.dueInMs) }),
  }),
  request({ config: { quorum = 1, excludeStarter = false }, input: { assignees, dueInMs }, now }) {
    const lengthMs = dueInMs === undefined ? undefined : Math.ceil(Number(coerce(dueInMs, duration, 'dueInMs')));
    return {
      kind: 'approval',
      dueAt: lengthMs === undefined ? undefined : new Date(now.getTime() + lengthMs),
      terms: {
        assignees: assignees ? readAssignees(assignees, quorum) : null,
        quorum,
        excludeStarter,
      } satisfies ApprovalTerms,
    };
  },
  overdue({ config }) {
    if (config.timeoutNext) return { exit: 'timeoutNext' };
    throw new StepError('OVERDUE', 'The approval was not decided in time.', {
      hint: 'Raise `dueInMs`, or add a `timeoutNext` to go on without a decision.',
    });
  },
  conclude({ config, result }) {
    if (isJsonObject(result) && result.approved === true) return {};
    if (config.rejectNext) return { exit: 'rejectNext' };
    throw new StepError('REJECTED', 'The reviewer rejected it.', {
      hint: 'Add a `rejectNext` to go on after a rejection.',
    });
  },
});
