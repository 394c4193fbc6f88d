import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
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

/** Saves the files of a section of the manual, each under the name that comes before it, and runs its commands. */
function followManual(heading, edit = (text) => text) {
  const section = edit(
    read('docs/plugins.md')
      .split(/^## /m)
      .find((text) => text.startsWith(heading)),
  );
  const files = [...section.matchAll(/`([\w.]+\.(?:mjs|yaml))`[^]*?```\w+\n([^]*?)```/g)];
  const cwd = createScratch(Object.fromEntries(files.map(([, name, text]) => [name, text])));
  const argsOf = (line) => line.match(/'.*'|\S+/g).map((word) => word.replaceAll("'", ''));
  return Promise.all(section.match(/(?<=^weft ).*/gm).map((line) => runWeft(argsOf(line), { cwd })));
}

test("the manual's first plugin is checked and run by the manual's commands", async () => {
  const [check, run] = await followManual('A first node type');

  expect(check).toMatchObject({ code: 0, stdout: 'words.yaml: no problems\n' });
  expect(JSON.parse(run.stdout)).toEqual({ words: 3 });
});

test("the manual's second plugin retries its service, keeps the secret and chooses a branch", async () => {
  const seen = [];
  const service = createServer(({ url, headers }, response) => {
    seen.push([url, headers.authorization]);
    if (seen.length < 3) response.writeHead(503).end(`Not now, ${headers.authorization}`);
    else response.writeHead(200, { 'content-type': 'application/json' }).end('{"rate":0.9}');
  });
  await once(service.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void service.close());

  const [cases, run] = await followManual('Calling a service', (text) => text.replace('4200', service.address().port));

  expect(cases).toMatchObject({ code: 0, stdout: expect.stringContaining('2 passed') });
  expect(JSON.parse(run.stdout)).toEqual({ size: 'large' });
  expect(seen).toEqual(Array(3).fill(['/rates/USD', 'Bearer my-secret-key']));
  expect(run.stderr).toContain('Not now, [secret]');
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
