import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { curlCommandsIn, paste } from '../support/curl.js';
import { cleanEnv, root, watch } from '../support/process.js';
import { createScratch } from '../support/scratch.js';

const [readme, operations] = ['README.md', 'docs/operations.md'].map((path) => readFileSync(join(root, path), 'utf8'));
const blocksOf = (page, language) =>
  Array.from(page.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)\\n\`\`\``, 'gm')), ([, code]) => code);
const commandsOf = (page) => blocksOf(page, 'sh').flatMap((block) => block.split('\n'));
const [start, ...others] = commandsOf(readme);

const type = (command, env = {}) =>
  watch(spawn('sh', ['-c', `exec ${command}`], { cwd: root, env: { ...cleanEnv(), ...env } }));

test('the README leads from its first command to the finished run that it shows', async () => {
  const server = type(start, { WEFT_DATA_DIR: join(createScratch(), 'data'), WEFT_PORT: '0' });
  onTestFinished(() => server.kill());
  await server.printed(/^curl [^]*\n\n/m);

  const { run } = await paste(curlCommandsIn(server.output.stdout)[0]);

  expect(run).toMatchObject(JSON.parse(blocksOf(readme, 'json')[0]));
  // The signal goes to npm, and has to get through to the server.
  expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 });
});

test("the README's other commands check and run the refund with no server", async () => {
  const [check, run, ...rest] = others;

  expect(await type(check).exited).toMatchObject({ code: 0, stdout: expect.stringContaining('no problems') });
  const { code, stdout, stderr } = await type(run).exited;
  expect(stderr).toMatch(/^completed +rate_risk \(mocked/m);
  expect(JSON.parse(stdout)).toEqual({ outcome: 'refunded', refundId: 'R-mocked' });
  expect(code).toBe(0);
  expect(rest).toEqual(['npm test']);
});

test("the commands in the operations page are the README's, so they are run too", () => {
  expect(commandsOf(operations)).toEqual(
    others.slice(0, -1).map((command) => command.replace('npm run -s weft --', 'weft')),
  );
});
