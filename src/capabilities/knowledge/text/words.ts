import { stem } from 'porter2';

/** Keeps a term within what an index entry may hold. */
const LONGEST_TERM = 100;
const ENGLISH = /^[a-z']+$/;

// The locale is fixed so that every process finds the same words. Chinese, Japanese and Thai are known by their script.
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** How often each term occurs. A term is a word without its case, width and English ending, and is always storable. */
export function countTerms(text: string): Map<string, number> {
  const plain = text.toWellFormed().normalize('NFKC').toLowerCase().replaceAll('’', "'");
  const counts = new Map<string, number>();
  for (const { segment, isWordLike } of segmenter.segment(plain)) {
    if (!isWordLike) continue;
    const word = segment.slice(0, LONGEST_TERM).toWellFormed();
    const term = ENGLISH.test(word) ? stem(word) : word;
    counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}
