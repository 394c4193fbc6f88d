import { StepError } from '../../../base/errors.js';
import { Prisma, type Transaction } from '../../../db/database.js';
import type { BaseKey } from '../base.js';

export const LONGEST_VECTOR = 16_000;
/** HNSW takes no longer `halfvec`. Of a longer one it indexes the signs, and their matches are then ranked exactly. */
const LONGEST_INDEXED = 4000;
/** Up to this many chunks, comparing with each is quick, and misses none. */
const MOST_SCANNED = 2000;
const LARGEST_EF_SEARCH = 1000;

/** Vectors are stored at unit length, which half precision holds well, and which makes the inner product the cosine. */
export function layoutOf(dimensions: number) {
  const table = `vectors_${dimensions}`;
  if (dimensions <= LONGEST_INDEXED) {
    return { table, indexed: (vector: string) => vector, operatorClass: 'halfvec_ip_ops', operator: '<#>', surplus: 2 };
  }
  const indexed = (vector: string) => `binary_quantize(${vector})::bit(${dimensions})`;
  return { table, indexed, operatorClass: 'bit_hamming_ops', operator: '<~>', surplus: 8 };
}

export function requireDimensions(model: string, vector: number[], dimensions: number): void {
  if (vector.length === dimensions) return;
  throw new StepError(
    'MODEL_REPLY_INVALID',
    `The model "${model}" gave a vector of ${vector.length} dimensions, and the knowledge base holds ones of ${dimensions}.`,
    { hint: 'Register the new model under another name, and make it the `embeddingModel` of the knowledge base.' },
  );
}

export async function addVectors(
  tx: Transaction,
  { baseId, tenantId }: BaseKey,
  dimensions: number,
  { numbers, vectors }: { numbers: number[]; vectors: number[][] },
): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO ${Prisma.raw(layoutOf(dimensions).table)} (base_id, tenant_id, number, embedding)
    SELECT ${baseId}, ${tenantId}, number, embedding::halfvec
    FROM unnest(${numbers}::int[], ${vectors.map(toUnitText)}::text[]) AS given (number, embedding)`;
}

export async function removeVectors(tx: Transaction, baseId: string, dimensions: number): Promise<void> {
  await tx.$executeRaw`DELETE FROM ${Prisma.raw(layoutOf(dimensions).table)} WHERE base_id = ${baseId}`;
}

/** The numbers of the chunks nearest to `vector`, nearest first, among those that `allowed` marks with 1. */
export async function findNearest(
  tx: Transaction,
  baseId: string,
  { vector, allowed, count }: { vector: number[]; allowed: Uint8Array; count: number },
): Promise<number[]> {
  const { table, indexed, operator, surplus } = layoutOf(vector.length);
  const numbers: number[] = [];
  for (let number = 0; number < allowed.length; number++) if (allowed[number]) numbers.push(number);

  const nearest = async (among: string, candidates: string) => {
    const rows = await tx.$queryRawUnsafe<{ number: number }[]>(
      `SELECT number FROM (SELECT number, embedding FROM ${table} WHERE base_id = $1 AND ${among}) candidates
       ORDER BY (embedding <#> $2::halfvec) + 0, number LIMIT ${count}`,
      baseId,
      toUnitText(vector),
      candidates,
    );
    return rows.map(({ number }) => number);
  };

  if (numbers.length > MOST_SCANNED) {
    const wanted = Math.min(count * surplus, LARGEST_EF_SEARCH);
    // The planner cannot tell how many rows the filter passes, so it is left no plan but the index.
    await tx.$executeRawUnsafe(`SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = ${wanted};
      SET LOCAL enable_sort = off`);
    const order = `${indexed('embedding')} ${operator} ${indexed('$2::halfvec')}`;
    const marks = Buffer.from(allowed).toString('base64');
    const found = await nearest(
      `CASE WHEN number < ${allowed.length} THEN get_byte((SELECT decode($3, 'base64')), number) = 1 END
       ORDER BY ${order} LIMIT ${wanted}`,
      marks,
    );
    await tx.$executeRawUnsafe('SET LOCAL enable_sort = on');
    // The index is shared, and its scan gives up if other bases' vectors crowd this one's out.
    if (found.length === count) return found;
  }
  return nearest('number = ANY($3::text::int[])', `{${numbers.join(',')}}`);
}

function toUnitText(vector: number[]): string {
  const length = Math.hypot(...vector) || 1;
  return `[${vector.map((part) => (part / length).toFixed(7)).join(',')}]`;
}
