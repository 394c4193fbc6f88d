import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDeployment } from '../support/deployment.js';
import { chain } from '../support/flows.js';
import { root, runWeft } from '../support/process.js';
import { createScratch } from '../support/scratch.js';
import { createTenant } from '../support/tenant.js';

const read = (path) => readFileSync(join(root, path), 'utf8');
const feedback = { praise: ['Fast delivery', 'fast delivery!', 'Kind staff'], complaints: ['Late', 'late', 'LATE'] };
const tidied = { praise: ['Fast delivery', 'Kind staff'], complaints: ['Late'], mostRepeats: 2 };

function copyExample() {
  const folder = createScratch();
  cpSync(join(root, 'examples/plugin'), folder, { recursive: true });
  return folder;
}

test('the example runs from a folder outside the checkout, and shows its progress', async () => {
  const args = ['run', 'tidy-feedback.json', '--plugin', 'duplicates.mjs', '--input', JSON.stringify(feedback)];

  const { code, stdout, stderr } = await runWeft(args, { cwd: copyExample() });

  expect(stderr).toMatch(/^running +tidy_praise \(Compared 3 of 3\)$/m);
  expect(JSON.parse(stdout)).toEqual(tidied);
  expect(code).toBe(0);
});

test('a server publishes and runs a workflow that needs its plugin', async () => {
  const deployment = await createDeployment();
  await deployment.start(['serve', '--plugin', join(copyExample(), 'duplicates.mjs')]);
  const weft = await createTenant(deployment);

  const workflow = await weft.publish(JSON.parse(read('examples/plugin/tidy-feedback.json')));

  expect(await workflow.start(feedback).output()).toEqual(tidied);
  await weft.close();
});

test("the manual's plugin is checked and run by the manual's commands", async () => {
  const block = (language) => new RegExp(`\`\`\`${language}\\n([^]*?)\\n\`\`\``).exec(read('docs/plugins.md'))[1];
  const cwd = createScratch({ 'words.mjs': block('js'), 'words.yaml': block('yaml') });
  const argsOf = (line) =>
    line
      .match(/'.*'|\S+/g)
      .slice(1)
      .map((word) => word.replaceAll("'", ''));

  const [check, run] = await Promise.all(
    block('sh')
      .split('\n')
      .map((line) => runWeft(argsOf(line), { cwd })),
  );

  expect(check).toMatchObject({ code: 0, stdout: 'words.yaml: no problems\n' });
  expect(JSON.parse(run.stdout)).toEqual({ words: 3 });
});

test("a plugin's own copies of Weft and zod keep their marks and their StepError", async () => {
  const cwd = createScratch({
    'package.json': { type: 'module' },
    'own.js': `import { z } from 'zod';
      import { template } from './weft/ir/parts.js';
      import { StepError } from './weft/base/errors.js';
      const execute = ({ config, resolve }) => { throw new StepError('REFUSED', resolve.template(config.why)); };
      const config = z.strictObject({ why: template() });
      export default { nodeTypes: [{ type: 'refuse', description: '', config, effect: 'none', execute }] };`,
    'flow.json': chain(
      [
        { id: 'no', type: 'refuse', why: 'Not {{who}}' },
        { id: 'done', type: 'end' },
      ],
      {
        stateSchema: { who: { type: 'string', default: 'you' } },
      },
    ),
  });
  await runWeft(['--version']);
  for (const folder of ['ir', 'base'])
    cpSync(join(root, 'dist', folder), join(cwd, 'weft', folder), { recursive: true });
  for (const name of ['zod', 'fastest-levenshtein']) {
    cpSync(join(root, 'node_modules', name), join(cwd, 'node_modules', name), { recursive: true });
  }

  const { stderr } = await runWeft(['run', 'flow.json', '--plugin', 'own.js'], { cwd });

  expect(stderr).toContain('REFUSED: Step "no" failed: Not you');
});

const withType = (keys) =>
  `export default ({ z }) => ({ nodeTypes: [{ type: 'mine', description: '', config: z.strictObject({}), effect: 'none', ${keys} }] })`;

test.each([
  ['is missing', 'check', undefined, 'no such file'],
  ['throws', 'serve', 'throw new Error("It\\nbroke")', 'It broke'],
  ['exports nothing', 'worker', 'export const a = 1', 'no default export'],
  ['misspells a key', 'run', 'export default { nodetypes: [] }', '`nodetypes`'],
  ['has a call with no execute', 'check', withType("effect: 'read'"), '"mine" is shaped wrongly: `execute`'],
  ['takes a common key', 'check', withType('config: z.strictObject({ retry: z.int() })'), '`retry`'],
  ['takes a built-in name', 'check', withType("type: 'loop'"), 'already a node type named "loop"'],
  [
    "takes another plugin's name",
    'check',
    'export default { reducers: [{ name: "max", reduce() {} }] }',
    'named "max"',
  ],
])('a plugin that %s stops `weft %s` with one line', async (_, command, source, words) => {
  const cwd = createScratch(source ? { 'bad.mjs': source } : {});
  const file = ['check', 'run'].includes(command) ? ['flow.json'] : [];
  const plugins = ['--plugin', join(root, 'examples/plugin/duplicates.mjs'), '--plugin', 'bad.mjs'];

  const { code, stderr } = await runWeft([command, ...file, ...plugins], { cwd });

  expect(stderr).toMatch(/^weft: The plugin bad\.mjs cannot be loaded: .*\n$/);
  expect(stderr).toContain(words);
  expect(code).toBe(1);
});

test("a plugin's tool is checked without a capabilities file, and runs", async () => {
  const flowWith = (inputMapping) =>
    JSON.stringify(
      chain([
        { id: 'compare', type: 'tool', toolName: 'similarity', inputMapping, outputMapping: { alike: '$.result' } },
        { id: 'done', type: 'end', output: { alike: '$.alike' } },
      ]),
    );
  const cwd = createScratch({
    'half.json': flowWith({ a: 'warp' }),
    'whole.json': flowWith({ a: 'warp weft', b: 'weft' }),
  });
  const plugin = ['--plugin', join(root, 'examples/plugin/duplicates.mjs')];

  const [check, run] = await Promise.all([
    runWeft(['check', 'half.json', ...plugin], { cwd }),
    runWeft(['run', 'whole.json', ...plugin], { cwd }),
  ]);

  expect(check).toMatchObject({ code: 1, stdout: expect.stringContaining('INPUT_MISSING') });
  expect(JSON.parse(run.stdout)).toEqual({ alike: 0.5 });
});
