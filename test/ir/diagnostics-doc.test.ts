import { readFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { checkWorkflow } from '../../src/ir/check.js';
import { language } from './workflows.js';

const page = readFileSync('docs/diagnostics.md', 'utf8');
const examples = [...page.matchAll(/^### `(\w+)`\n\n(.*?)```yaml\n(.*?)```/gms)].map(([, code, text, yaml]) => ({
  code,
  text,
  yaml,
}));
const catalogue = {
  find: (_, name) => (name === 'orderLookup' ? { inputSchema: { required: ['orderId'] } } : undefined),
  names: () => ['orderLookup'],
};
const leftOut = Array.from({ length: 28 }, (_, n) => `  - { id: n${n + 2}, type: assign, next: n${n + 3} }`).join('\n');

test.each(examples)('the example of $code gives that alone', ({ code, text, yaml }) => {
  const ir = { id: 'example', name: 'Example', ...parse(yaml.replace('  # and so on, up to', leftOut)) };
  const severity = text.startsWith('A warning') ? 'WARNING' : 'ERROR';
  const optIns = { codeNodesEnabled: code !== 'CODE_DISABLED' };

  expect(checkWorkflow(ir, language, { catalogue, optIns })).toMatchObject([{ code, severity }]);
});

test('every code that the checks give has an example', () => {
  const files = readdirSync('src/ir', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const source = files.map((name) => readFileSync(`src/ir/${name}`, 'utf8')).join('\n');
  const codes = new Set([...source.matchAll(/findings\.(?:error|warn)\(\s*'(\w+)'/g)].map(([, code]) => code));

  expect(examples.map(({ code }) => code)).toEqual(expect.arrayContaining([...codes, 'TYPE_MISMATCH']));
  expect(codes).toContain('JOIN_AMBIGUOUS');
});
