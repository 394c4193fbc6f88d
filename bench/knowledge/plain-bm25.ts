const K1 = 1.2;
const B = 0.75;

const wordsOf = (text: string) => text.toLowerCase().match(/[a-z\d]+/g) ?? [];

/** BM25 as the textbook has it, over whole texts and unstemmed words. It shares no code with Weft's. */
export function createPlainBm25(texts: Map<string, string>) {
  const documents = Array.from(texts, ([name, text]) => {
    const words = wordsOf(text);
    const counts = new Map<string, number>();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { name, counts, length: words.length };
  });
  const average = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;

  return (query: string) => {
    const terms = wordsOf(query).map((word) => {
      const holders = documents.filter(({ counts }) => counts.has(word)).length;
      return { word, idf: Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5)) };
    });
    const scored = documents.map(({ name, counts, length }) => {
      const score = terms.reduce((sum, { word, idf }) => {
        const count = counts.get(word) ?? 0;
        return sum + (idf * count * (K1 + 1)) / (count + K1 * (1 - B + (B * length) / average));
      }, 0);
      return { name, score };
    });
    return scored.filter(({ score }) => score > 0).toSorted((a, b) => b.score - a.score);
  };
}
