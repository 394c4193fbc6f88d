import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { chain } from '../support/flows.js';
import { blocksOf } from '../support/manual.js';
import { runWeft } from '../support/process.js';
import { createScratch } from '../support/scratch.js';

const blockOf = (language) => blocksOf('docs/testing.md', language)[0];

// Nothing listens there, so a command that opened a database would fail.
const env = { DATABASE_URL: 'postgres://127.0.0.1:1/none' };
const run = (files, ...args) => runWeft(['test', ...args], { cwd: createScratch(files), env });

const double = {
  id: 'double',
  type: 'code',
  source: 'return input.n * 2',
  inputMapping: { n: '$.n' },
  outputMapping: { twice: '$.result' },
};
const stateSchema = { n: { type: 'number' } };
const child = chain([double, { id: 'done', type: 'end', output: { twice: '$.twice' } }], {
  id: 'doubler',
  stateSchema,
});
const parent = chain(
  [
    {
      id: 'sub',
      type: 'subgraph',
      workflow: 'doubler',
      inputMapping: { n: 2 },
      outputMapping: { got: '$.output.twice' },
      errorNext: 'done',
    },
    { id: 'done', type: 'end', output: { got: '$.got' } },
  ],
  { id: 'parent' },
);
const gets = (got) => ({ name: `Gets ${got}`, expect: { output: { got } } });

test("the refund's cases pass and cover every branch, as the page on testing shows", async () => {
  const { code, stdout } = await runWeft(blockOf('sh').trim().split(' ').slice(1), { env });

  expect({ code, stdout }).toEqual({ code: 0, stdout: blockOf('text') });
  expect(readFileSync('examples/order-refund.cases.yaml', 'utf8')).toContain(blockOf('yaml'));
});

test('a failing case is explained and gives exit code 1, with children and code from other files', async () => {
  const files = { 'parent.json': parent, 'parent.cases.json': [gets(4), gets(5)], 'child.json': child };

  expect(await run(files, ...Object.keys(files))).toMatchObject({
    code: 1,
    stdout: `parent.json
  pass  Gets 4
  FAIL  Gets 5
        \`output.got\` is 4, and was expected to be 5.
  1 of 2 branches covered
        not taken: errorNext of "sub" (it fails)

child.json
  no cases

1 passed, 1 failed, 1 branch not covered
`,
  });
  const one = ['parent.json', 'child.json', '--name', '4'];
  expect(await run(files, ...one)).toMatchObject({ code: 0 });
  expect(await run(files, ...one, '--require-coverage')).toMatchObject({ code: 1 });
});

test('a workflow with no cases, or cases with no workflow, are not passed over', async () => {
  const cases = [{ name: 'Doubles', input: { n: 4 } }];
  const files = { 'parent.json': parent, 'child.json': child, 'child.cases.json': cases, 'old.cases.json': cases };

  expect(await run(files, 'parent.json', 'child.json', '--require-coverage')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('parent.json\n  no cases\n  0 of 2 branches covered'),
  });
  expect(await run(files, ...Object.keys(files))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('old.cases.json belongs to none of the workflow files'),
  });
});

test("a bundle's cases run with its children, and so do theirs", async () => {
  const cases = [{ name: 'Doubles', input: { n: 4 }, expect: { output: { twice: 8 } } }];
  const children = [{ key: 'doubler', live: '1.0.0', versions: [{ version: '1.0.0', ir: child }], cases }];
  const bundle = { bundleVersion: 1, workflow: parent, cases: [gets(4)], children };

  const { code, stdout } = await run({ 'bundle.json': bundle }, 'bundle.json');

  expect(stdout).toMatch(/pass {2}Gets 4[^]*child "doubler" 1.0.0\n {2}pass {2}Doubles\n\n2 passed/);
  expect(code).toBe(0);
});

test.for([
  ['no cases', { 'flow.json': child }, /There are no cases/],
  [
    'a misspelt key',
    { 'flow.json': child, 'flow.cases.yaml': '- name: It\n  expcet: {}\n' },
    /flow\.cases\.yaml:2:\d+: .*Did you mean `expect`/,
  ],
  [
    'a broken workflow',
    { 'flow.json': chain([{ ...double, next: 'nowhere' }]), 'flow.cases.json': [gets(1)] },
    /EDGE_TARGET_UNKNOWN/,
  ],
])('%s is an error, and no pass', async ([, files, message]) => {
  expect(await run(files, 'flow.json')).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});
