import { diffWordsWithSpace } from 'diff';

export interface Piece {
  text: string;
  changed: boolean;
}

/** Comparing takes time with the square of the edits, so past these bounds the two texts are marked whole. */
const MOST_EDITS = 400;
const MOST_CHARACTERS = 100_000;

/** Each text in pieces that add up to it, with those marked that the other lacks. */
export function markWords(before: string, after: string): { before: Piece[]; after: Piece[] } {
  const parts =
    before.length + after.length > MOST_CHARACTERS
      ? undefined
      : diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return { before: [{ text: before, changed: true }], after: [{ text: after, changed: true }] };
  return {
    before: parts.filter(({ added }) => !added).map(({ value, removed }) => ({ text: value, changed: removed })),
    after: parts.filter(({ removed }) => !removed).map(({ value, added }) => ({ text: value, changed: added })),
  };
}
