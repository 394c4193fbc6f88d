import { distance } from 'fastest-levenshtein';

/** Nothing longer is a mistyped name, and comparing it would take long. */
const LONGEST_WORD = 200;

/** The candidate that `word` is most likely a slip for, if any is close enough to suggest. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > LONGEST_WORD) return undefined;
  const typed = word.toLowerCase();
  let best: string | undefined;
  // Two swapped letters count as two edits.
  let most = word.length < 4 ? Math.min(1, word.length - 1) : Math.max(2, Math.floor(word.length / 3));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) > most) continue;
    const edits = distance(typed, candidate.toLowerCase());
    if (edits <= most) [best, most] = [candidate, edits - 1];
  }
  return best;
}
