import { z } from 'zod';
import type { NodeProblem } from '../../ir/node-spec.js';
import { capability, mapping } from '../../ir/parts.js';
import { CALL_TIMEOUT_MS, defineNodeType } from '../node-type.js';
import { invalid } from '../one-of.js';
import { parseQuery } from './parse-query.js';

const LOOKS_INSERTED = /\{\{\s*[\p{L}_][\p{L}\p{N}_.]*\s*\}\}/u;
const HOW_TO_BIND = 'Write one statement, with :name for each value of `inputMapping` and no quotes around it.';

export const sqlNode = defineNodeType({
  type: 'sql',
  description: 'Runs one statement on a PostgreSQL database.',
  config: z.strictObject({
    connection: capability('connection', { types: ['POSTGRES'] }),
    query: z.string().describe('One statement, with :name for each parameter.'),
    inputMapping: mapping().optional().describe('The parameters.'),
  }),
  result: { rows: { type: 'array', items: { type: 'object' } }, rowCount: { type: 'integer' } },
  effect: 'write',
  check({ query, inputMapping = {} }) {
    if (LOOKS_INSERTED.test(query)) return [invalid('/query', 'A query is not a template.', HOW_TO_BIND)];
    const { names, problem } = parseQuery(query);
    if (problem) return [invalid('/query', `The query ${problem}.`, HOW_TO_BIND)];
    return names.filter((name) => !Object.hasOwn(inputMapping, name)).map(unmapped);
  },
  idempotent: async ({ config, connections }) => !(await connections.allowsWrites(config.connection)),
  execute({ config, input, connections, signal, idempotencyKey }) {
    const { connection, query, timeoutMs = CALL_TIMEOUT_MS } = config;
    return connections.query(connection, { query, parameters: input, timeoutMs }, { signal, idempotencyKey });
  },
});

function unmapped(name: string): NodeProblem {
  return {
    code: 'INPUT_MISSING',
    severity: 'ERROR',
    path: '/inputMapping',
    message: `The query needs the parameter :${name}.`,
    hint: `Add "${name}" to \`inputMapping\`.`,
  };
}
