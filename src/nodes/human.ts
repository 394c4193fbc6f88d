import { z } from 'zod';
import { StepError } from '../base/errors.js';
import { isJsonObject, mapValues } from '../base/json.js';
import { form, mapping, targets, template } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';

export const humanNode = defineNodeType({
  type: 'human',
  description: 'Waits for a person to approve or reject.',
  config: z.strictObject({
    title: template().optional().describe("By default, the node's name."),
    instructions: template().optional(),
    inputMapping: mapping().optional().describe('What the reviewer sees.'),
    form: form().optional().describe('What the reviewer fills in, which becomes `data`.'),
    rejectNext: targets().optional().describe('Taken on a rejection. Without it, a rejection fails the step.'),
  }),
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
  }),
  request: () => ({ kind: 'approval' }),
  conclude({ config, result }) {
    if (isJsonObject(result) && result.approved === true) return {};
    if (config.rejectNext) return { exit: 'rejectNext' };
    throw new StepError('REJECTED', 'The reviewer rejected it.', {
      hint: 'Add a `rejectNext` to go on after a rejection.',
    });
  },
});
