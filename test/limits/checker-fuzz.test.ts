import { readFileSync, readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { defaultLimits as limits } from '../../src/base/limits.js';
import { compileProgram } from '../../src/compiler/program.js';
import { checkWorkflow } from '../../src/ir/check.js';
import { hasErrors } from '../../src/ir/diagnostic.js';
import { planWorkflow } from '../../src/ir/graph/plan.js';
import { parseWorkflow } from '../../src/ir/parse.js';
import { createLanguage } from '../../src/nodes/language.js';
import { INTERNAL_ERROR, cases, damaged } from './damage.js';

const language = createLanguage({ limits });

const examples = readdirSync('examples', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.json'))
  .toSorted()
  .map((name) => JSON.parse(readFileSync(`examples/${name}`, 'utf8')));
const inManual = Array.from(
  readFileSync('docs/language.md', 'utf8').matchAll(/^```yaml\n(.*?)^```/gms),
  ([, yaml]) => ({
    id: 'example',
    name: 'Example',
    ...parse(yaml),
  }),
);
const samples = [...examples, ...inManual].filter(({ nodes }) => nodes);

/** Only the checks that follow paths through a graph, or that look inside values, give these. */
const DEEP_CODES = [
  'CYCLE_INVALID',
  'EDGE_TARGET_UNKNOWN',
  'EXPRESSION_INVALID',
  'FIELD_NEVER_SET',
  'NODE_ID_DUPLICATE',
  'NODE_UNREACHABLE',
  'PATH_INVALID',
  'TEMPLATE_INVALID',
  'TYPE_MISMATCH',
];

test('a damaged workflow gets diagnostics, or else compiles', () => {
  const codes = new Set();
  let compiled = 0;
  const property = fc.property(damaged(samples), (ir) => {
    const diagnostics = checkWorkflow(ir, language);
    for (const { code, message, hint } of diagnostics) {
      codes.add(code);
      expect(message).not.toMatch(INTERNAL_ERROR);
      expect(hint).toBeTruthy();
    }
    if (hasErrors(diagnostics)) return;
    const { workflow } = parseWorkflow(ir, language);
    compileProgram(workflow, planWorkflow(workflow), language);
    compiled++;
  });
  const options = cases(2000);

  fc.assert(property, options);

  expect([...codes]).toEqual(expect.arrayContaining(DEEP_CODES));
  expect(compiled).toBeGreaterThan(options.numRuns / 20);
  expect(Object.prototype).not.toHaveProperty('polluted');
});
