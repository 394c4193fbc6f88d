import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { readPage } from '../support/manual.js';
import { root } from '../support/process.js';

const docs = readdirSync(join(root, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const pages = ['README.md', ...docs];

const proseOf = (path: string) => readPage(path).replaceAll(/^```.*?^```$/gms, '');

/** A page's relative links, each with the path of its target from the project's root. */
function linksOf(page: string) {
  const prose = proseOf(page).replaceAll(/`[^`]*`/g, '');
  return Array.from(prose.matchAll(/\]\((?!\w+:)([^#)]*)(?:#([^)]*))?\)/g), ([link, path, anchor]) => ({
    link: `${page}: ${link.slice(1)}`,
    target: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));
}

/** As GitHub makes them: in lower case, without punctuation, and with a hyphen for each space. */
function anchorsOf(page: string) {
  return Array.from(proseOf(page).matchAll(/^#+ (.+)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const links = pages.flatMap(linksOf);
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );

  expect(links).toContainEqual(expect.objectContaining({ target: 'docs/language.md', anchor: 'joins' }));
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ target }) => target);

  expect(docs.filter((page) => !linked.includes(page))).toEqual([]);
});

test('every `npm run` in the manual names a script', () => {
  const { scripts } = JSON.parse(readPage('package.json'));
  const named = pages.flatMap((page) => readPage(page).match(/(?<=npm run (?:-s )?)\w[\w:-]*/g) ?? []);

  expect(named).toContain('bench');
  expect(named.filter((name) => !(name in scripts))).toEqual([]);
});
