import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const page = readFileSync('docs/contributing.md', 'utf8');

test('the files and scripts that a contributor is sent to exist', () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));

  expect(page.match(/(?<=`)(src|test|prisma)\/[^`]*/g).filter((path) => !existsSync(path))).toEqual([]);
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(page.match(/(?<=`npm run )[\w:-]+/g)));
});
