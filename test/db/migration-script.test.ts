import { execFile } from 'node:child_process';
import { appendFile, cp, mkdtemp, readFile, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('a change to the schema fails the drift check, and can be written as a migration', async ({ onTestFinished }) => {
  const prisma = await mkdtemp(join(tmpdir(), 'weft-prisma-'));
  onTestFinished(() => rm(prisma, { recursive: true }));
  await cp('prisma', prisma, { recursive: true });
  await appendFile(join(prisma, 'schema.prisma'), '\nmodel Note {\n  id String @id\n}\n');
  const run = (...args: string[]) =>
    promisify(execFile)(process.execPath, ['scripts/migration.mjs', '--prisma', prisma, ...args]);

  await expect(run('check')).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('CREATE TABLE "Note"') });
  await run('write', 'notes');

  const newest = (await readdir(join(prisma, 'migrations'))).toSorted().at(-1)!;
  const sql = await readFile(join(prisma, 'migrations', newest, 'migration.sql'), 'utf8');
  expect(newest).toMatch(/^\d{4}_notes$/);
  expect(sql.match(/^[A-Z]+ .*/gm)).toEqual(['CREATE TABLE "Note" (']);
});
