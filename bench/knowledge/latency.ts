// How long a search takes among 102,400 chunks, through GraphQL and under row-level security.
// It is by keyword, or hybrid if the argument gives the vectors' dimensions.
import { loadavg } from 'node:os';
import { crc32 } from 'node:zlib';
import { Client } from 'pg';
import { required } from '../../src/base/required.js';
import { BLOCK_SIZE } from '../../src/capabilities/knowledge/store/postings.js';
import { startDeployment } from './deployment.js';

const INDEXED_BLOCKS = 4;
const COPIES = 25;
const CHUNKS_PER_DOCUMENT = 32;
const WORDS_PER_CHUNK = 130;
const VOCABULARY = 50_000;
const SEARCHES = 300;
const dimensions = Number(process.argv[2] ?? 0);

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** By Zipf's law, so the commonest word is in nearly every chunk. */
const anyWord = () => `w${Math.floor(VOCABULARY ** random())}`;
const repeat = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
/** A paragraph of about 600 characters, which is too long to share a chunk with another. */
const paragraph = () => repeat(WORDS_PER_CHUNK, anyWord).join(' ');
const commonest = repeat(5, (index) => `w${index + 1}`);

/** Texts that share words lie near each other, and the rarer the word the more it counts. */
function embed(text: string): number[] {
  const vector = repeat(dimensions, () => 0);
  for (const word of text.split(/\s+/)) {
    const hash = crc32(word);
    const place = (hash >>> 1) % dimensions;
    vector[place] = (vector[place] ?? 0) + (hash % 2 ? 1 : -1) * Math.log(1 + Number(word.slice(1)));
  }
  return vector;
}

/** Each copy lies between two of the originals, so no two are equal. Building the index last is the quickest way. */
async function multiplyVectors(client: Client, shift: number): Promise<void> {
  const table = `vectors_${dimensions}`;
  const { rows } = await client.query<{ name: string; definition: string }>(
    `SELECT indexname AS name, indexdef AS definition FROM pg_indexes WHERE tablename = '${table}' AND indexdef ~ 'hnsw'`,
  );
  const { name, definition } = required(rows[0]);
  await client.query(`
    DROP INDEX ${name};
    INSERT INTO ${table} (base_id, number, tenant_id, embedding)
    SELECT one.base_id, one.number + copy * ${shift}, one.tenant_id, l2_normalize(one.embedding + other.embedding)
    FROM generate_series(1, ${COPIES - 1}) copy, ${table} one, ${table} other
    WHERE other.number = (one.number + copy * 67) % ${INDEXED_BLOCKS * BLOCK_SIZE};
    SET maintenance_work_mem = '1GB';
    ${definition}`);
}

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
  if (dimensions) await multiplyVectors(client, blocks * BLOCK_SIZE);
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
  const base = await deployment.createBase('large', documents, dimensions ? embed : undefined);
  console.log(`Indexed ${documents.length} documents in ${Math.round(performance.now() - began)} ms`);
  await multiply(deployment.databaseUrl);

  const query = () => [...commonest, ...repeat(7, anyWord)].join(' ');
  async function search(filter?: object): Promise<void> {
    if ((await base.search(query(), 10, filter)).length === 0) throw new Error('A search found nothing.');
  }
  console.log(`Loaded after ${Math.round(performance.now() - began)} ms`);
  await measure(20, search);
  console.table({
    'the 5 commonest words and 7 more': await measure(SEARCHES, search),
    'the same, filtered to a tenth': await measure(SEARCHES, () => search({ shelf: 3 })),
    'replacing a document of one chunk': await measure(20, () => base.index([{ name: 'new', text: paragraph() }])),
  });
  console.log(`Load average: ${loadavg()[0]}`);
} finally {
  await deployment.stop();
}
