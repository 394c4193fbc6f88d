import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { docxOf, pdfOf, xlsxOf } from '../capabilities/files/documents.js';
import { createClient } from '../support/client.js';
import { curlCommandsIn, paste } from '../support/curl.js';
import { chain } from '../support/flows.js';
import { root } from '../support/process.js';
import { blockWith, createFirstTenant, outputOf, publishAndRun, type } from './stranger.js';

const home = mkdtempSync(join(tmpdir(), 'weft-install-'));
const clone = join(home, 'clone');
const [runExample, serveDemo] = blockWith('npx weft serve').split('\n');

beforeAll(async () => {
  await outputOf('git clone --quiet "$ROOT" clone && mkdir package git', home, { ROOT: root });
  const install = (way, text) => outputOf(blockWith(text), join(home, way), { CLONE: clone });
  const outcomes = await Promise.allSettled([
    outputOf(blockWith('npm pack'), clone).then(() => install('package', '.tgz')),
    install('git', 'git+file'),
  ]);
  // Nothing of the clone may be what makes an install work.
  rmSync(clone, { recursive: true });
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}, 1_200_000);

afterAll(() => rmSync(home, { recursive: true }));

const readDocument = chain(
  [
    {
      id: 'read',
      type: 'tool',
      toolName: 'fileText',
      inputMapping: { file: '$.file' },
      outputMapping: { text: '$.result' },
    },
    { id: 'done', type: 'end', output: { text: '$.text' } },
  ],
  { stateSchema: { file: { type: 'file', required: true } } },
);

const typedUse = `
import { type Plugin, type Weft, type WeftOptions, createWeft, defineNodeType, template, z } from 'weft';

const shout = defineNodeType({
  type: 'shout',
  description: 'Writes a text in capitals.',
  config: z.strictObject({ text: template() }),
  effect: 'none',
  execute: ({ config, resolve }) => {
    // @ts-expect-error
    config.missing;
    return resolve.template(config.text).toUpperCase();
  },
});
export const plugin: Plugin = () => ({ nodeTypes: [shout] });

const options: WeftOptions = { database: { memory: true }, secretKey: '', nodeTypes: [shout], limits: { runSteps: 9 } };
const weft: Weft = await createWeft(options);
export const url: string = await weft.listen({ host: '127.0.0.1', port: 0 });
// @ts-expect-error
weft.services;
// @ts-expect-error
await createWeft({ ...options, onQuery() {} });
// @ts-expect-error
await createWeft({ ...options, limits: { runSteps: 'many' } });
`;

describe.each(['package', 'git'])('installed from %s', (way) => {
  const project = join(home, way);
  const installed = join(project, 'node_modules/weft');
  const save = (name, content) => writeFileSync(join(project, name), content);

  test('it holds no sources or maps, and brings no build tool and no install script that is new to us', () => {
    const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8'));
    const withScripts = Object.keys(packages).filter((path) => packages[path].hasInstallScript);
    const files = readdirSync(installed, { recursive: true, encoding: 'utf8' });
    const own = files.filter((file) => !file.startsWith('node_modules'));

    expect(new Set(own.map((file) => file.split('/')[0]))).toEqual(
      new Set(['LICENSE', 'README.md', 'dist', 'examples', 'package.json', 'prisma', 'schema.graphql']),
    );
    expect(own.filter((file) => /(\.map|(?<!\.d)\.tsx?)$/.test(file))).toEqual([]);
    expect(Object.keys(packages).filter((path) => /node_modules\/(prisma|typescript|vite|react)$/.test(path))).toEqual(
      [],
    );
    expect(withScripts).toEqual(['node_modules/@apollo/protobufjs']);
  });

  test('weft run runs an example', async () => {
    expect(JSON.parse(await outputOf(runExample, project))).toEqual(JSON.parse(blockWith('"outcome"')));
  });

  test('weft serve --demo serves the console, and runs the demo, code and documents', async () => {
    const server = type(serveDemo, project, { WEFT_PORT: '0' });
    onTestFinished(() => server.interrupt());
    const [, url, key] = await server.printed(/listening on (\S+)[^]*Admin key +(\S+)[^]*^curl [^]*\n\n/m);
    const admin = createClient({ url }, key);

    for (const path of ['/', '/explorer']) {
      const page = await (await fetch(url + path)).text();
      const [, script] = /<script[^>]* src="([^"]+)"/.exec(page);
      const [, styles] = /<link rel="stylesheet"[^>]* href="([^"]+)"/.exec(page);
      expect((await fetch(url + script)).headers.get('content-type')).toContain('javascript');
      expect((await fetch(url + styles)).headers.get('content-type')).toContain('css');
    }

    const { run } = await paste(curlCommandsIn(server.output.stdout)[0]);
    expect(run).toMatchObject({ status: 'COMPLETED', output: { outcome: 'approved' } });

    await admin.mutate('tenantSettingsUpdate', { codeNodesEnabled: true });
    const code = chain([
      { id: 'multiply', type: 'code', source: 'return 6 * 7;', outputMapping: { answer: '$.result' } },
      { id: 'done', type: 'end' },
    ]);
    expect(await publishAndRun(admin, { ...code, id: 'code' }, {})).toMatchObject({ output: { answer: 42 } });

    const documents = { pdf: pdfOf(['Warp']), docx: docxOf(['Warp']), xlsx: xlsxOf({ Loom: [['Warp']] }) };
    for (const [kind, content] of Object.entries(documents)) {
      const file = await admin.upload(`warp.${kind}`, await content);
      expect(await publishAndRun(admin, { ...readDocument, id: kind }, { file })).toMatchObject({
        output: { text: expect.stringContaining('Warp') },
      });
    }

    await server.interrupt();
    expect(await type(blockWith('weft migrate'), project).exited).toMatchObject({ code: 0 });
  });

  test("the manual's program embeds Weft with a tool of its own", async () => {
    save('server.mjs', blockWith('createWeft'));
    const env = { PORT: '0', WEFT_SECRET_KEY: 's'.repeat(32), WEFT_OPERATOR_KEY: 'operator' };
    const server = type('exec node server.mjs', project, env);
    onTestFinished(() => server.interrupt());
    const [, url] = await server.printed(/^(http\S+)\n/);
    const admin = createClient({ url }, await createFirstTenant(url, 'operator'));
    const greeting = chain([
      {
        id: 'greet',
        type: 'tool',
        toolName: 'greet',
        inputMapping: { name: 'Ada' },
        outputMapping: { said: '$.result' },
      },
      { id: 'done', type: 'end' },
    ]);

    expect(await publishAndRun(admin, greeting, {})).toMatchObject({ output: { said: 'Hello, Ada' } });
    expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 });
  });

  test.each([true, false])('a strict project gets its types, with skipLibCheck %s', async (skipLibCheck) => {
    save('use.mts', typedUse);
    const compilerOptions = { strict: true, module: 'nodenext', types: [], noEmit: true, skipLibCheck };
    save('tsconfig.json', JSON.stringify({ compilerOptions, files: ['use.mts'] }));

    const checked = await type('"$TSC"', project, { TSC: join(root, 'node_modules/.bin/tsc') }).exited;

    expect(checked).toMatchObject({ code: 0, stdout: '' });
  });

  test('the schema of workflow files can be imported, and the insides cannot', async () => {
    const load = (name) => type(`node -p "require('${name}').type"`, project).exited;

    expect(await load('weft/ir.schema.json')).toMatchObject({ stdout: 'object\n' });
    expect((await load('weft/dist/app.js')).stderr).toContain('ERR_PACKAGE_PATH_NOT_EXPORTED');
  });
});
