import { z } from 'zod';
import { defaultLimits } from '../../src/base/limits.js';
import { checkWorkflow } from '../../src/ir/check.js';
import { targets } from '../../src/ir/parts.js';
import { createLanguage } from '../../src/nodes/language.js';
import { defineNodeType } from '../../src/nodes/node-type.js';

/** A type from outside the project, which the checks know only by its marks. */
const nodeTypes = [
  defineNodeType({
    type: 'ask',
    description: 'Waits for an answer that may not come.',
    config: z.strictObject({ lateNext: targets({ withoutResult: true }).optional(), rude: z.boolean().optional() }),
    result: { answer: { type: 'string' } },
    check: ({ rude }) =>
      rude ? [{ code: 'RUDE', severity: 'WARNING', path: '/rude', message: 'It is rude.', hint: 'Say please.' }] : [],
    effect: 'none',
    execute: () => ({ answer: 'Yes' }),
  }),
];

export const language = createLanguage({ limits: defaultLimits, nodeTypes });

export const start = (next, id = 'start') => ({ id, type: 'start', next });
export const end = (id = 'done', keys = {}) => ({ id, type: 'end', ...keys });
export const step = (id, next, keys = {}) => ({ id, type: 'assign', next, ...keys });
export const set = (id, values, next, keys = {}) => step(id, next, { set: values, ...keys });
export const human = (id, next, keys = {}) => ({ id, type: 'human', next, ...keys });
export const tool = (id, next, keys = {}) => ({ id, type: 'tool', toolName: 'lookup', next, ...keys });

/** Goes one way or the other on the input `flag`. */
export const either = (id, next, defaultNext, keys = {}) => ({
  id,
  type: 'condition',
  branches: [{ when: '$.flag', next }],
  defaultNext,
  ...keys,
});

export function flow(nodes, stateSchema = {}, keys = {}) {
  return { id: 'flow', name: 'Flow', stateSchema: { flag: { type: 'boolean' }, ...stateSchema }, nodes, ...keys };
}

/** Each diagnostic as its code and its path. */
export function found(ir, options?) {
  return checkWorkflow(ir, language, options).map(({ code, path }) => `${code} ${path}`.trim());
}
