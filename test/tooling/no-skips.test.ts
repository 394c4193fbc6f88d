import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, watch } from '../support/process.js';
import { createScratch } from '../support/scratch.js';

test('a skipped test fails the run and is named', async () => {
  const project = createScratch({ 'a.test.js': "test('runs', () => {}); test.skip('hides', () => {});" });
  const args = ['run', '--globals', '--reporter', join(root, 'test/support/no-skips-reporter.ts')];

  const { code, stderr } = await watch(spawn(join(root, 'node_modules/.bin/vitest'), args, { cwd: project })).exited;

  expect(stderr.match(/No test may skip.*/g)).toEqual(['No test may skip here, but this one did: a.test.js > hides']);
  expect(code).toBe(1);
});
