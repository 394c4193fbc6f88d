import { createRequire } from 'node:module';
import { expect, test } from 'vitest';

const load = createRequire(import.meta.url);
const { allowScripts } = load('../../package.json');
const { packages } = load('../../package-lock.json');

// An npm that does not know `allowScripts` runs them all. So before adding one, read it: it must download nothing.
test('every install script of a dependency has been read, and is denied', () => {
  const withScripts = Object.keys(packages)
    .filter((path) => packages[path].hasInstallScript)
    .map((path) => path.split('node_modules/').at(-1));

  expect(allowScripts).toEqual(Object.fromEntries(withScripts.map((name) => [name, false])));
  expect(withScripts).not.toContain('@prisma/engines');
});

test('the lockfile names no host to download from', () => {
  expect(Object.keys(packages).filter((path) => packages[path].resolved)).toEqual([]);
});
