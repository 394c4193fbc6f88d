import { z } from 'zod';
import { StepError } from '../base/errors.js';
import { jsonSchema } from '../ir/field-schema.js';
import { mapping } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';

const hint = 'Replace it with nodes that do what its `source` says. Until then, a draft runs if it is mocked.';
const explain = (reason: string) => `The import could not translate this node, because ${reason}.`;

export const unsupportedNode = defineNodeType({
  type: 'unsupported',
  description: 'Holds the place of something that an import could not translate.',
  config: z.strictObject({
    reason: z.string().describe('Why it could not be translated.'),
    source: jsonSchema.optional().describe('What the imported file had. It is never evaluated.'),
    inputMapping: mapping().optional().describe('What the original reads.'),
  }),
  result: { result: { type: 'any' } },
  check: ({ reason }, { mocked }) =>
    mocked ? [] : [{ code: 'IMPORT_UNSUPPORTED', severity: 'ERROR', path: '/source', message: explain(reason), hint }],
  effect: 'read',
  execute: ({ config }) => Promise.reject(new StepError('IMPORT_UNSUPPORTED', explain(config.reason), { hint })),
});
