import { type PostingList, countOf, placeOf, wordsOf } from '../store/postings.js';

const K1 = 1.2;
const B = 0.75;
/** Of reciprocal rank fusion: the larger, the more that agreement counts against a high place in one ranking. */
const RANK_OFFSET = 60;

export interface Ranked {
  number: number;
  score: number;
}

interface Corpus {
  /** Marks each live chunk's number with 1. */
  live: Uint8Array;
  chunks: number;
  words: number;
}

/** The BM25 score of every chunk, by its number. The inverse document frequency is the form that is never negative. */
export function scoreBm25(
  query: Map<string, number>,
  postings: Map<string, PostingList>,
  { live, chunks, words }: Corpus,
): Float64Array {
  const scores = new Float64Array(live.length);
  const perWord = (K1 * B * chunks) / words;
  for (const [term, repeats] of query) {
    const list = postings.get(term) ?? [];
    let holders = 0;
    for (const block of list) holders += countLive(block, live);
    const weight = repeats * (K1 + 1) * Math.log(1 + (chunks - holders + 0.5) / (holders + 0.5));
    for (const block of list) addScores(block, scores, weight, perWord);
  }
  return scores;
}

// These two run for every entry of every word of a query. Small functions with counted loops are what V8 does best.
function countLive({ first, entries }: PostingList[number], live: Uint8Array): number {
  let holders = 0;
  for (let at = 0; at < entries.length; at++) holders += live[first + placeOf(entries[at] ?? 0)] ?? 0;
  return holders;
}

function addScores({ first, entries }: PostingList[number], scores: Float64Array, weight: number, perWord: number) {
  for (let at = 0; at < entries.length; at++) {
    const entry = entries[at] ?? 0;
    const chunk = first + placeOf(entry);
    const count = countOf(entry);
    scores[chunk] = (scores[chunk] ?? 0) + (weight * count) / (count + K1 * (1 - B) + perWord * wordsOf(entry));
  }
}

/** The allowed chunks with the highest scores above 0, best first. */
export function pickBest(scores: Float64Array, allowed: Uint8Array, count: number): Ranked[] {
  const best: Ranked[] = [];
  let floor = 0;
  for (let number = 0; number < scores.length; number++) {
    const score = scores[number] ?? 0;
    if (score <= floor || !allowed[number]) continue;
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { number, score });
    if (best.length > count) best.pop();
    floor = best[count - 1]?.score ?? 0;
  }
  return best;
}

/** Merges rankings by their places alone, since their scores cannot be compared. A tie goes to the earlier ranking. */
export function fuse(rankings: number[][]): Ranked[] {
  const scores = new Map<number, number>();
  for (const ranking of rankings) {
    ranking.forEach((number, place) => scores.set(number, (scores.get(number) ?? 0) + 1 / (RANK_OFFSET + place + 1)));
  }
  return Array.from(scores, ([number, score]) => ({ number, score })).toSorted((a, b) => b.score - a.score);
}
