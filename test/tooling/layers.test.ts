import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/process.js';
import { createScratch } from '../support/scratch.js';

const belowFeatures = ['ir', 'nodes', 'db', 'queue', 'access', 'quotas', 'capabilities', 'engine', 'importers'];

/** What each folder may import besides base/ and itself. */
const layers = {
  base: [],
  ir: [],
  nodes: ['ir'],
  compiler: ['ir', 'nodes'],
  db: [],
  queue: ['db'],
  access: ['db'],
  quotas: ['db'],
  capabilities: ['nodes', 'db', 'queue', 'quotas'],
  engine: ['ir', 'nodes', 'compiler', 'db', 'queue', 'quotas'],
  importers: ['ir'],
  features: belowFeatures,
  api: ['features', 'access'],
  cli: [...belowFeatures, 'compiler', 'features', 'api', 'library', 'app'],
};

/** Lints these files with the project's rules, and gives the ones that break `rule`. */
function breaking(rule, files) {
  const project = createScratch({ ...files, '.oxlintrc.json': readFileSync(join(root, '.oxlintrc.json'), 'utf8') });
  const bin = join(root, 'node_modules/.bin');
  const { stdout } = spawnSync(join(bin, 'oxlint'), ['--format', 'json'], {
    cwd: project,
    encoding: 'utf8',
    env: { ...process.env, OXLINT_TSGOLINT_PATH: join(bin, 'tsgolint') },
  });
  const found = JSON.parse(stdout).diagnostics.filter(({ code }) => code.endsWith(`(${rule})`));
  return new Set(found.map(({ filename }) => filename));
}

test('the linter refuses exactly the imports that the layers forbid', () => {
  const files = {};
  const forbidden = new Set();
  for (const [folder, allowed] of Object.entries(layers)) {
    for (const target of [...Object.keys(layers), 'console', 'library', 'app']) {
      const module = target === 'app' ? 'app.js' : `${target}/thing.js`;
      const cases = {
        [`src/${folder}/${target}-value.ts`]: `export { thing } from '../${module}';`,
        [`src/${folder}/deep/er/${target}-type.ts`]: `import type { T } from '../../../${module}'; export type U = T[];`,
        [`src/${folder}/${target}-lazy.ts`]: `export const thing = await import('../${module}');`,
      };
      Object.assign(files, cases);
      if (!['base', folder, ...allowed].includes(target)) Object.keys(cases).forEach((path) => forbidden.add(path));
    }
  }

  expect(breaking('no-restricted-imports', files)).toEqual(forbidden);
});

test('the linter keeps withSystem from every file that is not listed', () => {
  const outsideDb = Object.keys(layers).filter((folder) => folder !== 'db');
  const files = Object.fromEntries([
    ...outsideDb.map((folder) => [`src/${folder}/peek.ts`, "export { withSystem } from '../db/system.js';"]),
    ['src/app.ts', "export { withSystem } from './db/system.js';"],
  ]);

  expect(breaking('no-restricted-imports', files)).toEqual(new Set(Object.keys(files)));
});

test('the linter refuses an inline import type, which would slip past the layers', () => {
  const files = { 'src/ir/sly.ts': "export type Sly = import('../db/database.js').Database;" };

  expect(breaking('consistent-type-imports', files)).toEqual(new Set(['src/ir/sly.ts']));
});

test('the linter refuses files that import each other', () => {
  const files = {
    'src/ir/hen.ts': "import { egg } from './egg.js'; export const hen = () => egg;",
    'src/ir/egg.ts': "import { hen } from './hen.js'; export const egg = () => hen;",
  };

  expect(breaking('no-cycle', files)).toEqual(new Set(Object.keys(files)));
});

// The linter sees cycles between files, but two folders can depend on each other through different files.
test.each(['features', 'capabilities'])('the folders of %s/ form no cycle', (layer) => {
  const imports = new Map();
  for (const path of readdirSync(join(root, 'src', layer), { recursive: true, encoding: 'utf8' })) {
    const [folder, ...rest] = path.split('/');
    if (rest.length === 0 || !path.endsWith('.ts')) continue;
    const targets = [...readFileSync(join(root, 'src', layer, path), 'utf8').matchAll(/from '(\.\.\/[^']+)'/g)];
    const folders = targets.map(([, target]) => join(dirname(path), target).split('/')[0]);
    imports.set(folder, [...(imports.get(folder) ?? []), ...folders.filter((other) => other !== folder)]);
  }
  const cyclesFrom = (trail) =>
    (imports.get(trail.at(-1)) ?? []).flatMap((next) =>
      trail.includes(next) ? [[...trail, next].join(' -> ')] : cyclesFrom([...trail, next]),
    );

  expect(imports.size).toBeGreaterThan(1);
  expect([...imports.keys()].flatMap((folder) => cyclesFrom([folder]))).toEqual([]);
});
