import { z } from 'zod';
import { mapping } from '../../ir/parts.js';
import { defineNodeType } from '../node-type.js';
import { codeDisabled } from '../ports/sandbox.js';
import { checkSource } from './check-source.js';

export const codeNode = defineNodeType({
  type: 'code',
  description: 'Runs JavaScript in a sandbox.',
  config: z.strictObject({
    source: z.string().describe('The body of a JavaScript function of `input`.'),
    inputMapping: mapping().optional().describe('The keys of `input`.'),
  }),
  result: { result: { type: 'any' }, logs: { type: 'array', items: { type: 'string' } } },
  optIn: { setting: 'codeNodesEnabled', refusal: codeDisabled },
  check: ({ source }, { limits }) => checkSource(source, limits),
  effect: 'read',
  execute({ config: { source, timeoutMs }, input, sandbox, report, timed }) {
    const onLastLogs = (logs: string[]) => report.progress(logs.join('\n'));
    // The step's timeout would count the wait for a thread, so the sandbox keeps the time instead.
    return timed((signal) => sandbox.run(source, input, { signal, timeoutMs, onLastLogs }), Infinity);
  },
});
