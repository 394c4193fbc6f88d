/**
 * LangGraph's checkpoints, in our database. This is the whole of LangGraph's interface, held to its validation suite.
 * A run needs only its latest checkpoint, and stores that through `JournalCheckpointer`.
 *
 * - A row holds a whole checkpoint, so any other row may be deleted.
 * - Values are plain JSON. LangGraph's own serialiser is never used: it would turn an `lc` object in a user's data
 *   into a class instance, and drop a `__proto__` key.
 */
import { isDeepStrictEqual } from 'node:util';
import type { RunnableConfig } from '@langchain/core/runnables';
import {
  BaseCheckpointSaver,
  type ChannelVersions,
  type Checkpoint,
  type CheckpointListOptions,
  type CheckpointMetadata,
  type CheckpointTuple,
  type PendingWrite,
  WRITES_IDX_MAP,
} from '@langchain/langgraph-checkpoint';
import { type JsonObject, decodeJson, encodeJson, own } from '../../base/json.js';
import { Prisma, type Statement, type Transaction } from '../../db/database.js';
import { addressOf, configOf, requireThread } from './address.js';
import { readTuple } from './read-tuple.js';

type Transact = <T>(work: (tx: Transaction) => Promise<T>) => Promise<T>;

export class Checkpointer extends BaseCheckpointSaver {
  readonly #tenantId: string;
  readonly #transaction: Transact;

  constructor(tenantId: string, transaction: Transact) {
    super();
    this.#tenantId = tenantId;
    this.#transaction = transaction;
  }

  async getTuple(config: RunnableConfig): Promise<CheckpointTuple | undefined> {
    const { threadId, namespace = '', id } = addressOf(config);
    if (threadId === undefined) return undefined;
    return this.#transaction(async (tx) => {
      const where = { tenantId: this.#tenantId, threadId, namespace, id };
      const row = await tx.checkpoint.findFirst({ where, orderBy: { id: 'desc' } });
      return row ? readTuple(tx, row) : undefined;
    });
  }

  /** Newest first. No transaction stays open while the caller holds a tuple. */
  async *list(
    config: RunnableConfig,
    { before = {}, filter = {}, limit }: CheckpointListOptions = {},
  ): AsyncGenerator<CheckpointTuple> {
    const { threadId, namespace, id } = addressOf(config);
    const where = { tenantId: this.#tenantId, threadId, namespace, id: { equals: id, lt: addressOf(before).id } };
    const rows = await this.#transaction((tx) =>
      tx.checkpoint.findMany({ where, orderBy: { id: 'desc' }, omit: { content: true } }),
    );
    for (const row of rows.filter(({ metadata }) => matches(decodeJson(metadata), filter)).slice(0, limit)) {
      const tuple = await this.getTuple(configOf(row, row.id));
      if (tuple) yield tuple;
    }
  }

  async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
    newVersions: ChannelVersions,
  ): Promise<RunnableConfig> {
    const thread = requireThread(config);
    const parentId = addressOf(config).id ?? null;
    // A channel with no new version keeps its earlier value, and a thread's first checkpoint has none to keep.
    const isFirst = parentId === null && metadata.source !== 'fork';
    const content = encodeJson(isFirst ? withChannels(checkpoint, newVersions) : checkpoint);
    const key = { tenantId: this.#tenantId, ...thread, id: checkpoint.id };
    const update = { parentId, content, metadata: encodeJson(metadata) };
    await this.#transaction((tx) =>
      tx.checkpoint.upsert({
        where: { tenantId_threadId_namespace_id: key },
        create: { ...key, ...update },
        update,
        select: { id: true },
      }),
    );
    return configOf(thread, checkpoint.id);
  }

  /** A task that writes twice keeps its first writes, but its latest error, interrupt and resume. */
  async putWrites(config: RunnableConfig, writes: PendingWrite[], taskId: string, taskPath = ''): Promise<void> {
    const checkpointId = addressOf(config).id;
    if (checkpointId === undefined) throw new Error('Storing writes needs `configurable.checkpoint_id`.');
    const task = { tenantId: this.#tenantId, ...requireThread(config), checkpointId, taskId };
    const data = writes.map(([channel, value], index) => ({
      ...task,
      taskPath,
      position: own(WRITES_IDX_MAP, channel) ?? index,
      channel,
      value: value === undefined ? null : encodeJson(value),
    }));
    const replaced = data.map(({ position }) => position).filter((position) => position < 0);
    await this.#transaction(async (tx) => {
      if (replaced.length > 0) await tx.checkpointWrite.deleteMany({ where: { ...task, position: { in: replaced } } });
      await tx.checkpointWrite.createMany({ data, skipDuplicates: true });
    });
  }

  deleteThread(threadId: string): Promise<void> {
    return this.#transaction(async (tx) => tx.defer(deleteCheckpoints(threadId)));
  }
}

/**
 * Stores the checkpoint of a thread that keeps only its latest. The row has a fixed key, so that replacing it touches
 * no index.
 */
export function replaceCheckpoint(
  tenantId: string,
  config: RunnableConfig,
  checkpoint: Checkpoint,
  metadata: CheckpointMetadata,
): Statement {
  const { threadId, namespace } = requireThread(config);
  return Prisma.sql`
    INSERT INTO checkpoints (tenant_id, thread_id, namespace, id, content, metadata)
    VALUES (${tenantId}, ${threadId}, ${namespace}, 'latest', ${encodeJson(checkpoint)}, ${encodeJson(metadata)})
    ON CONFLICT (tenant_id, thread_id, namespace, id) DO UPDATE SET content = excluded.content, metadata = excluded.metadata`;
}

/** Row-level security supplies the tenant. */
export function deleteCheckpoints(threadId: string): Statement {
  return Prisma.sql`
    WITH writes AS (DELETE FROM checkpoint_writes WHERE thread_id = ${threadId})
    DELETE FROM checkpoints WHERE thread_id = ${threadId}`;
}

function matches(metadata: JsonObject, filter: Record<string, unknown>): boolean {
  return Object.entries(filter).every(([key, value]) => isDeepStrictEqual(own(metadata, key), value));
}

function withChannels(checkpoint: Checkpoint, channels: ChannelVersions): Checkpoint {
  const kept = Object.entries(checkpoint.channel_values).filter(([channel]) => Object.hasOwn(channels, channel));
  return { ...checkpoint, channel_values: Object.fromEntries(kept) };
}
