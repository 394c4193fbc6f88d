import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { curlCommandsIn, paste } from '../support/curl.js';
import { blocksOf } from '../support/manual.js';
import { cleanEnv, root, watch } from '../support/process.js';
import { createScratch } from '../support/scratch.js';

const commandsOf = (path) => blocksOf(path, 'sh').join('').replaceAll(/ +#.*/g, '').trim().split('\n');

const type = (command, env = {}) =>
  watch(spawn('sh', ['-c', `exec ${command}`], { cwd: root, env: { ...cleanEnv(), ...env } }));

test('the README leads from its first command to the finished run that it shows', async () => {
  const [start, ...others] = commandsOf('README.md');
  const server = type(start, { WEFT_DATA_DIR: join(createScratch(), 'data'), WEFT_PORT: '0' });
  onTestFinished(() => server.kill());
  await server.printed(/^curl [^]*\n\n/m);

  const { run } = await paste(curlCommandsIn(server.output.stdout)[0]);

  expect(run).toMatchObject(JSON.parse(blocksOf('README.md', 'json')[0]));
  // The signal goes to npm, and has to get through to the server.
  expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 });
  expect(others).toEqual(['npm test']);
});

test('the commands of the operations page check and run the refund with no server', async () => {
  const [check, run, ...untested] = commandsOf('docs/operations.md').map((command) =>
    command.replace(/^weft/, 'npm run -s weft --'),
  );

  expect(await type(check).exited).toMatchObject({ code: 0, stdout: expect.stringContaining('no problems') });
  const { code, stdout, stderr } = await type(run).exited;
  expect(stderr).toMatch(/^completed +rate_risk \(mocked/m);
  expect(JSON.parse(stdout)).toEqual({ outcome: 'refunded', refundId: 'R-mocked' });
  expect(code).toBe(0);
  expect(untested).toEqual([]);
});
