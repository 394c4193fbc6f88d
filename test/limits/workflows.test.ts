import { expect, test } from 'vitest';
import { z } from 'zod';
import { defaultLimits } from '../../src/base/limits.js';
import { checkWorkflow } from '../../src/ir/check.js';
import { readDocument } from '../../src/ir/text/read-document.js';
import { analyseValue } from '../../src/ir/values/analyse.js';
import { end as endOfExport, exported, imported, start as startOfExport } from '../importers/dify/exports.js';
import { end, flow, language, set, start, step } from '../ir/workflows.js';

test('YAML is refused past its number of tokens, in which blanks do not count', () => {
  const read = (items: number) => readDocument('-   a\n\n'.repeat(items), { ...defaultLimits, yamlTokens: 200 }).value;

  expect(read(99)).toHaveLength(99);
  expect(() => read(101)).toThrow('WEFT_LIMIT_YAML_TOKENS');
});

test('a workflow that is all mistakes gets only so many diagnostics, and the last says so', () => {
  const nowhere = Array.from({ length: 50_000 }, (_, index) => `n${index}`);

  const errors = checkWorkflow(flow([start(nowhere)]), language).filter(({ severity }) => severity === 'ERROR');

  expect(errors.length).toBeLessThan(15_000);
  expect(errors.at(-1).message).toContain('too many errors');
});

test.for([
  ['$.[', 'PATH_INVALID'],
  ['{{', 'TEMPLATE_INVALID'],
  [{ $expr: "'a' * 2" }, 'TYPE_MISMATCH'],
])('checking stops once the list is full of %j', ([mistake, code]) => {
  let checked = 0;
  const counting = { type: 'counting', description: '', config: z.strictObject({}), check: () => (checked++, []) };
  const nodeTypes = new Map([...language.nodeTypes, ['counting', counting]]);
  const last = { id: 'last', type: 'counting', next: 'done' };
  const check = (count: number) =>
    checkWorkflow(flow([start('a'), set('a', { x: Array(count).fill(mistake) }, 'last'), last, end()]), {
      ...language,
      nodeTypes,
    });

  expect(check(30_000).at(-1)).toMatchObject({ code, message: expect.stringContaining('too many errors') });
  expect(checked).toBe(0);
  expect(check(3)).toHaveLength(3);
  expect(checked).toBe(1);
});

test('no more of a value is read once its problems would fill the list', () => {
  const { problems, reads } = analyseValue([...Array(50_000).fill('$.['), '$.last'], defaultLimits);

  expect(problems.length).toBeLessThan(25_000);
  expect(reads).toEqual([]);
});

test('a mistake below a very long key is reported at what holds the key', () => {
  const value = { short: { ['k'.repeat(100_000)]: ['$.nope'] } };

  const diagnostics = checkWorkflow(flow([start('a'), set('a', { x: value }, 'done'), end()]), language);

  expect(diagnostics).toMatchObject([{ code: 'FIELD_UNKNOWN', path: '/nodes/1/set/x/short' }]);
});

test("a slip in a loop's body is matched with a field outside it that nothing else names", () => {
  const body = { nodes: [start('a', 'pass'), set('a', { x: '$.amuont' }, 'passed'), end('passed')] };
  const ir = flow([start('each'), step('each', 'done', { type: 'loop', times: 1, body }), end()], {
    amount: { type: 'number' },
  });

  expect(checkWorkflow(ir, language)).toMatchObject([{ code: 'FIELD_UNKNOWN', hint: 'Did you mean "amount"?' }]);
});

test('a Dify node that reads 100,000 keys deep is kept untranslated', () => {
  const document = exported([startOfExport({ q: 'json_object' }), endOfExport({ a: `in.q${'.k'.repeat(100_000)}` })]);

  expect(imported(document).errors).toMatchObject([
    { code: 'IMPORT_UNSUPPORTED', message: expect.stringContaining('deeper than a value') },
  ]);
});

test('an unknown knowledge base is called one', () => {
  const search = step('find', 'done', { type: 'rag', knowledgeBase: 'jobs', query: 'a' });
  const catalogue = { find: () => undefined, names: () => [] };

  expect(checkWorkflow(flow([start('find'), search, end()]), language, { catalogue })).toMatchObject([
    { message: 'There is no knowledge base "jobs".' },
  ]);
});
