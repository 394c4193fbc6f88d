import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runWeft } from '../support/process.js';
import { createScratch } from '../support/scratch.js';

const misspelt = `id: greet
name: Greet
nodes:
  - id: start
    type: start
    next: dnoe
  - id: done
    type: end
`;

const check = (files, args, env = {}) => runWeft(['check', ...args], { cwd: createScratch(files), env });

test.each(['examples/order-refund.json', 'examples/expense-approval.json'])('%s has no errors', async (file) => {
  const { code, stdout } = await runWeft(['check', file, '--capabilities', 'examples/capabilities.json']);

  expect({ code, stdout }).toEqual({ code: 0, stdout: `${file}: no problems\n` });
});

test('a mistake is shown with its line, its column and a hint', async () => {
  const { code, stdout } = await check({ 'greet.yaml': misspelt }, ['greet.yaml']);

  expect(stdout).toMatch(/^greet\.yaml:6:\d+: error EDGE_TARGET_UNKNOWN: .*dnoe.*\n {2}hint: .*done/m);
  expect(stdout).toMatch(/^greet\.yaml: \d errors?, 0 warnings\n$/m);
  expect(code).toBe(1);
});

test('a warning alone does not fail the check', async () => {
  const ends = ['a', 'b'].map((id) => ({ id, type: 'end', output: { who: id } }));
  const flow = { id: 'two', name: 'Two', nodes: [{ id: 'start', type: 'start', next: ['a', 'b'] }, ...ends] };

  const { code, stdout } = await check({ 'two.json': flow }, ['two.json']);

  expect(stdout).toContain('warning END_CONFLICT');
  expect(code).toBe(0);
});

test('names of tools are checked only against a capabilities file', async () => {
  const nodes = [
    { id: 'start', type: 'start', next: 'call' },
    { id: 'call', type: 'tool', toolName: 'lookUp', next: [] },
  ];
  const files = { 'flow.json': { id: 'flow', name: 'Flow', nodes }, 'none.json': {} };

  expect(await check(files, ['flow.json'])).toMatchObject({ code: 0 });
  expect(await check(files, ['flow.json', '--capabilities', 'none.json'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('CAPABILITY_UNKNOWN'),
  });
});

test('control characters in a workflow do not reach the terminal', async () => {
  const flow = { id: 'flow', name: 'Flow', nodes: [{ id: 'start', type: 'start', next: '\u001B[2J\u009B2J' }] };

  const { stdout } = await check({ 'flow.json': flow }, ['flow.json']);

  expect(stdout).toContain('EDGE_TARGET_UNKNOWN');
  expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

test.each([
  ['a missing file', ['missing.json'], {}, /^weft: missing\.json cannot be read: ENOENT.*\n$/],
  ['broken JSON', ['broken.json'], {}, /^weft: broken\.json: .*line 2.*\n$/i],
  ['a file past the limit', ['greet.yaml'], { WEFT_LIMIT_IR_BYTES: '10' }, /^weft: greet\.yaml is larger .* 10 bytes/],
  ['a wrong capability', ['greet.yaml', '--capabilities', 'tools.json'], {}, /^weft: tools\.json:3:\d+: .*tools\/0/],
])('%s is refused in one line', async (_, args, env, message) => {
  const files = { 'greet.yaml': misspelt, 'broken.json': '{\n"id": }}', 'tools.json': { tools: [{ name: 'x' }] } };

  expect(await check(files, args, env)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});

const inBodies = {
  'loops.yaml': `id: loops
name: Loops
nodes:
  - { id: start, type: start, next: outer }
  - id: outer
    type: loop
    times: 2
    body:
      nodes:
        - id: inner
          type: loop
          times: 2
          body:
            nodes:
              - { id: first, type: start, next: nowhere }
`,
};
inBodies['loops.json'] = JSON.stringify(parse(inBodies['loops.yaml']), null, 2);

test.each(Object.entries(inBodies))('a mistake in nested loop bodies is placed in %s', async (file, text) => {
  const { stdout } = await check({ [file]: text }, [file]);

  const [, line, column] = /:(\d+):(\d+): error EDGE_TARGET_UNKNOWN/.exec(stdout);
  expect(text.split('\n')[line - 1].slice(column - 1)).toMatch(/^"?next"?: "?nowhere/);
});
