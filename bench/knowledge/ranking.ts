// How well keyword search ranks, as nDCG@10. Each argument is a folder with CMRC 2018 or the Cranfield collection.
import { type Collection, readCollection } from './collections.js';
import { startDeployment } from './deployment.js';
import { createPlainBm25 } from './plain-bm25.js';

const DEPTH = 10;
/** A long text has several chunks, and counts at the place of its best. */
const CHUNKS_ASKED = 30;

async function meanNdcg({ queries }: Collection, rank: (query: string) => string[] | Promise<string[]>) {
  const gainOf = (hits: boolean[]) =>
    hits.slice(0, DEPTH).reduce((sum, hit, place) => sum + Number(hit) / Math.log2(place + 2), 0);
  let total = 0;
  for (const { text, relevant } of queries) {
    const names = await rank(text);
    total += gainOf(names.map((name) => relevant.has(name))) / gainOf([...relevant].map(() => true));
  }
  return (total / queries.length).toFixed(4);
}

const collections = process.argv.slice(2).map(readCollection);
if (collections.length === 0) throw new Error('Usage: npm run bench:ranking -- FOLDER…');

const deployment = await startDeployment();
try {
  for (const collection of collections) {
    const { name, texts, queries, english } = collection;
    const base = await deployment.createBase(
      name,
      Array.from(texts, ([id, text]) => ({ name: id, text })),
    );
    console.log(`${name}: ${texts.size} texts, ${queries.length} queries`);
    console.log(`  Weft        ${await meanNdcg(collection, (query) => base.search(query, CHUNKS_ASKED))}`);
    if (!english) continue;
    const plain = createPlainBm25(texts);
    console.log(`  plain BM25  ${await meanNdcg(collection, (query) => plain(query).map((hit) => hit.name))}`);
  }
} finally {
  await deployment.stop();
}
