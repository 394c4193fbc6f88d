// How long a keyword search takes among 102,400 chunks, through GraphQL and under row-level security.
import { loadavg } from 'node:os';
import { Client } from 'pg';
import { BLOCK_SIZE } from '../../src/capabilities/knowledge/store/postings.js';
import { startDeployment } from './deployment.js';

const INDEXED_BLOCKS = 4;
const COPIES = 25;
const CHUNKS_PER_DOCUMENT = 32;
const WORDS_PER_CHUNK = 130;
const VOCABULARY = 50_000;
const SEARCHES = 300;

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** By Zipf's law, so the commonest word is in nearly every chunk. */
const anyWord = () => `w${Math.floor(VOCABULARY ** random())}`;
const repeat = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
/** A paragraph of about 600 characters, which is too long to share a chunk with another. */
const paragraph = () => repeat(WORDS_PER_CHUNK, anyWord).join(' ');
const commonest = repeat(5, (index) => `w${index + 1}`);

/** Postings count from the start of their block, so a copy only has to shift the block. */
async function multiply(url: string): Promise<void> {
  const client = new Client(url);
  await client.connect();
  const { rows } = await client.query<{ blocks: number }>(
    `SELECT ceil(capacity / ${BLOCK_SIZE}.0)::int AS blocks FROM knowledge_indexes`,
  );
  const blocks = rows[0]?.blocks ?? 0;
  const copies = `generate_series(1, ${COPIES - 1}) copy`;
  await client.query(`
    SET session_replication_role = replica;
    INSERT INTO vacancies SELECT base_id, number, tenant_id FROM knowledge_indexes, generate_series(capacity, ${blocks * BLOCK_SIZE - 1}) number;
    INSERT INTO vacancies SELECT base_id, number + copy * ${blocks * BLOCK_SIZE}, tenant_id FROM ${copies}, vacancies;
    INSERT INTO chunks (base_id, number, tenant_id, document_id, position, state, text, words, terms)
    SELECT base_id, number + copy * ${blocks * BLOCK_SIZE}, tenant_id, document_id, position, state, text, words, terms
    FROM ${copies}, chunks;
    INSERT INTO postings (base_id, term, block, tenant_id, entries)
    SELECT base_id, term, block + copy * ${blocks}, tenant_id, entries FROM ${copies}, postings ORDER BY copy, block, random();
    UPDATE knowledge_indexes
    SET capacity = ${blocks * BLOCK_SIZE * COPIES}, live_chunks = live_chunks * ${COPIES}, live_words = live_words * ${COPIES}`);
  await client.query('VACUUM ANALYZE');
  const size = await client.query(`
    SELECT (SELECT count(*) FROM chunks) AS chunks, count(*) AS "posting rows",
      pg_size_pretty(pg_total_relation_size('postings')) AS "their size", current_setting('server_version') AS server
    FROM postings`);
  console.table(size.rows);
  await client.end();
}

async function measure(count: number, work: () => Promise<unknown>) {
  const times: number[] = [];
  for (let done = 0; done < count; done++) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  const at = (share: number) => Math.round(times.toSorted((a, b) => a - b)[Math.ceil(count * share) - 1] ?? NaN);
  return { 'p50 (ms)': at(0.5), 'p95 (ms)': at(0.95) };
}

const deployment = await startDeployment();
try {
  const documents = repeat((INDEXED_BLOCKS * BLOCK_SIZE) / CHUNKS_PER_DOCUMENT, (index) => ({
    name: `document ${index}`,
    text: repeat(CHUNKS_PER_DOCUMENT, paragraph).join('\n\n'),
    metadata: { shelf: index % 10 },
  }));
  const began = performance.now();
  const base = await deployment.createBase('large', documents);
  console.log(`Indexed ${documents.length} documents in ${Math.round(performance.now() - began)} ms`);
  await multiply(deployment.databaseUrl);

  const query = () => [...commonest, ...repeat(7, anyWord)].join(' ');
  await measure(20, () => base.search(query(), 10));
  console.table({
    'the 5 commonest words and 7 more': await measure(SEARCHES, () => base.search(query(), 10)),
    'the same, filtered to a tenth': await measure(SEARCHES, () => base.search(query(), 10, { shelf: 3 })),
    'replacing a document of one chunk': await measure(20, () => base.index([{ name: 'new', text: paragraph() }])),
  });
  console.log(`Load average: ${loadavg()[0]}`);
} finally {
  await deployment.stop();
}
