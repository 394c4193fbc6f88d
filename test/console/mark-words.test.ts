import { expect, test } from 'vitest';
import { markWords } from '../../src/console/release/mark-words.js';

const print = (pieces) => pieces.map(({ text, changed }) => (changed ? `[${text}]` : text)).join('');

test('only the words that differ are marked, and spaces are kept', () => {
  const { before, after } = markWords('Answer in plain\n  English.', 'Answer in formal\n  English. Be brief.');

  expect(print(before)).toBe('Answer in [plain]\n  English.');
  expect(print(after)).toMatch(/^Answer in \[formal\]\n {2}English\.?\[.*Be brief.*$/);
});

test('texts that differ in too many places are marked whole', () => {
  const [one, other] = ['a', 'b'].map((letter) => Array.from({ length: 2000 }, (_, n) => letter + n).join(' '));

  expect(markWords(one, other)).toEqual({
    before: [{ text: one, changed: true }],
    after: [{ text: other, changed: true }],
  });
});
