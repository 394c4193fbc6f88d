// Large strings and containers, wherever they are inside a value, are stored once per tenant under the hash of their
// content. This goes bottom-up, so a document stays the same blob whatever is wrapped around it.
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Json } from '../base/json.js';
import { type NewBlob, readBlobs, writeBlobs } from './blob-rows.js';
import type { Transaction } from './database.js';
import {
  LARGE,
  type Skeleton,
  assembleSkeleton,
  decodeSkeleton,
  encodeSkeleton,
  fillHoles,
  hashesIn,
  weigh,
} from './packing.js';

const REMEMBERED_CHARACTERS = 64 * 1024 * 1024;
/** Few, because V8 compares long keys of equal length one by one. */
const REMEMBERED_STRINGS = 256;

const postponed = new WeakMap<Transaction, { tenantId: string; blobs: NewBlob[] }>();

/**
 * Packs the values of one run, for one hold of it. What it has flushed it takes as stored, so commit its flushes in
 * order, and drop it when one of them fails.
 */
export class Packer {
  private readonly containers = new WeakMap<object, Skeleton>();
  private strings: LRUCache<string, Skeleton> | undefined;
  /** The blobs that the run uses already, or will after the next flush. */
  private readonly used = new Set<string>();
  private readonly pending: NewBlob[] = [];

  constructor(
    private readonly tenantId: string,
    private readonly runId: string,
  ) {}

  /** The result can be read back once a later `flush` has committed. */
  pack(value: Json): Uint8Array<ArrayBuffer> {
    return encodeSkeleton(this.skeletonOf(value));
  }

  /** Stores the new blobs of all that was packed before this call. The run's row must exist. */
  flush(tx: Transaction): void {
    const blobs = this.pending.splice(0);
    if (blobs.length === 0) return;
    const waiting = postponed.get(tx);
    if (waiting) for (const blob of blobs) waiting.blobs.push(blob);
    else tx.defer(writeBlobs(this.tenantId, blobs));
  }

  /** As `unpack`, and remembers the run's own blobs, so that packing them again costs nothing. */
  unpack(tx: Transaction, stored: Uint8Array[]): Promise<Json[]> {
    const atHand = new Map<string, Json>();
    for (const [text, { holes }] of this.strings ?? []) if (typeof holes === 'string') atHand.set(holes, text);
    return restore(tx, stored, atHand, this.runId, (hash, value) => {
      this.used.add(hash);
      this.remember(value, { rest: null, holes: hash });
    });
  }

  private skeletonOf(value: Json): Skeleton {
    const known = this.recall(value);
    if (known) return known;
    if (weigh(value) < LARGE) return { rest: value };

    const isContainer = typeof value === 'object' && value !== null;
    const inner = isContainer ? assembleSkeleton(value, (member) => this.skeletonOf(member)) : { rest: value };
    const skeleton = weigh([inner.rest, inner.holes ?? null]) < LARGE ? inner : this.makeBlob(inner);
    this.remember(value, skeleton);
    return skeleton;
  }

  private makeBlob(skeleton: Skeleton): Skeleton {
    const content = encodeSkeleton(skeleton);
    const hash = createHash('sha256').update(content).digest('hex');
    const parts = [...new Set(hashesIn(skeleton.holes))];
    if (!this.used.has(hash)) this.pending.push({ runId: this.runId, hash, content, parts });
    this.used.add(hash);
    return { rest: null, holes: hash };
  }

  private recall(value: Json): Skeleton | undefined {
    if (typeof value === 'string') return value.length < LARGE ? undefined : this.strings?.get(value);
    return typeof value === 'object' && value !== null ? this.containers.get(value) : undefined;
  }

  private remember(value: Json, skeleton: Skeleton): void {
    if (typeof value === 'string') {
      this.strings ??= new LRUCache({ max: REMEMBERED_STRINGS, maxSize: REMEMBERED_CHARACTERS });
      this.strings.set(value, skeleton, { size: value.length });
    } else if (typeof value === 'object' && value !== null) {
      this.containers.set(value, skeleton);
    }
  }
}

/**
 * Makes all flushes of `work` into one at its end. A flush locks its blobs in order, but two flushes together do not,
 * and two transactions that share large values could then deadlock.
 */
export async function writeBlobsLast(tx: Transaction, tenantId: string, work: () => Promise<void>): Promise<void> {
  const blobs: NewBlob[] = [];
  postponed.set(tx, { tenantId, blobs });
  try {
    await work();
  } finally {
    postponed.delete(tx);
  }
  if (blobs.length > 0) tx.defer(writeBlobs(tenantId, blobs));
}

/** Reads packed values with at most one query. Values that share a blob share it in memory too. */
export function unpack(tx: Transaction, stored: Uint8Array[]): Promise<Json[]> {
  return restore(tx, stored, new Map(), null);
}

/** `values` begins with the blobs that need no reading, by hash. */
async function restore(
  tx: Transaction,
  stored: Uint8Array[],
  values: Map<string, Json>,
  runId: string | null,
  onUsedByRun?: (hash: string, value: Json) => void,
): Promise<Json[]> {
  const skeletons = stored.map(decodeSkeleton);
  const hashes = new Set(skeletons.flatMap(({ holes }) => hashesIn(holes)).filter((hash) => !values.has(hash)));
  const waiting = postponed.get(tx);
  // Rare: a wait that is answered, at length, by the very commit that opens it.
  if (waiting?.blobs.some(({ hash }) => hashes.has(hash)))
    tx.defer(writeBlobs(waiting.tenantId, waiting.blobs.splice(0)));
  const rows = hashes.size === 0 ? [] : await readBlobs(tx, [...hashes], runId);
  const blobs = new Map(rows.map((row) => [row.hash, row]));

  function valueOf(hash: string): Json {
    const known = values.get(hash);
    if (known !== undefined) return known;
    const blob = blobs.get(hash);
    if (!blob) throw new Error(`The blob ${hash} is missing.`);
    const value = fillHoles(decodeSkeleton(blob.content), valueOf);
    values.set(hash, value);
    if (blob.usedByRun) onUsedByRun?.(hash, value);
    return value;
  }

  return skeletons.map((skeleton) => fillHoles(skeleton, valueOf));
}
