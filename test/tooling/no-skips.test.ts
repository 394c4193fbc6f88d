import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root, watch } from '../support/process.js';

test('a skipped test fails the run and is named', async () => {
  const project = mkdtempSync(join(tmpdir(), 'weft-skips-'));
  onTestFinished(() => rmSync(project, { recursive: true }));
  writeFileSync(join(project, 'a.test.js'), "test('runs', () => {}); test.skip('hides', () => {});");
  const args = ['run', '--globals', '--reporter', join(root, 'test/support/no-skips-reporter.ts')];

  const { code, stderr } = await watch(spawn(join(root, 'node_modules/.bin/vitest'), args, { cwd: project })).exited;

  expect(stderr.match(/No test may skip.*/g)).toEqual(['No test may skip here, but this one did: a.test.js > hides']);
  expect(code).toBe(1);
});
