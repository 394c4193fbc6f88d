import { readFileSync } from 'node:fs';
import { expect } from 'vitest';

/** A page of the manual, by its path from the project's root. */
export function readPage(path: string) {
  return readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
}

/** The fenced blocks of a page or a part of one, in order. Each text ends with its last line's newline. */
export function fencesIn(page: string) {
  return Array.from(page.matchAll(/^```(\w*)\n(.*?)^```$/gms), ([, language, text]) => ({ language, text }));
}

/** The texts of a page's blocks in one language. */
export function blocksOf(path: string, language: string) {
  return fencesIn(readPage(path))
    .filter((fence) => fence.language === language)
    .map(({ text }) => text);
}

/** A JSON block as an expectation. A string that ends in `…` stands for any that begins as it does. */
export function shownJson(text: string) {
  return JSON.parse(text, (_, value) =>
    typeof value === 'string' && value.endsWith('…')
      ? expect.stringMatching(new RegExp(`^${value.slice(0, -1)}`))
      : value,
  );
}
