import { stem } from 'porter2';

/** Keeps a term within what an index entry may hold. */
const LONGEST_TERM = 100;
const ENGLISH = /^[a-z']+$/;
/** Node 20's segmenter copies its whole input for every word, so it gets short pieces, cut between words if possible. */
const PIECE = /.{1,200}(?:[\s。、]|,(?!\d)|$)|.{1,200}/gsu;

// The locale is fixed so that every process finds the same words. Chinese, Japanese and Thai are known by their script.
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** How often each term occurs. A term is a word without its case, width and English ending, and is always storable. */
export function countTerms(text: string): Map<string, number> {
  const plain = text.toWellFormed().normalize('NFKC').toLowerCase().replaceAll('’', "'");
  const counts = new Map<string, number>();
  for (const whole of wordsOf(plain)) {
    const word = whole.slice(0, LONGEST_TERM).toWellFormed();
    const term = ENGLISH.test(word) ? stem(word) : word;
    counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}

function* wordsOf(text: string): Generator<string> {
  for (const [piece] of text.matchAll(PIECE)) {
    for (const { segment, isWordLike } of segmenter.segment(piece)) if (isWordLike) yield segment;
  }
}
