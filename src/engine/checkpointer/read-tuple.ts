import {
  type Checkpoint,
  type CheckpointMetadata,
  type CheckpointPendingWrite,
  type CheckpointTuple,
  TASKS,
  compareWritesSortKeys,
  maxChannelVersion,
} from '@langchain/langgraph-checkpoint';
import { decodeJson } from '../../base/json.js';
import type { Checkpoint as CheckpointRow, Transaction } from '../../db/database.js';
import { configOf } from './address.js';

/** Checkpoints in a format before this one left their sends among their parent's writes. */
const FORMAT_WITH_SENDS = 4;

export async function readTuple(tx: Transaction, row: CheckpointRow): Promise<CheckpointTuple> {
  const checkpoint = decodeJson<Checkpoint>(row.content);
  if (checkpoint.v < FORMAT_WITH_SENDS && row.parentId !== null) {
    adoptSends(checkpoint, await readWrites(tx, row, row.parentId));
  }
  return {
    config: configOf(row, checkpoint.id),
    checkpoint,
    metadata: decodeJson<CheckpointMetadata>(row.metadata),
    parentConfig: row.parentId === null ? undefined : configOf(row, row.parentId),
    pendingWrites: await readWrites(tx, row, row.id),
  };
}

async function readWrites(
  tx: Transaction,
  { tenantId, threadId, namespace }: CheckpointRow,
  checkpointId: string,
): Promise<CheckpointPendingWrite[]> {
  const writes = await tx.checkpointWrite.findMany({ where: { tenantId, threadId, namespace, checkpointId } });
  // Sorted here, since the database's collation need not give LangGraph's order.
  return writes
    .toSorted((a, b) => compareWritesSortKeys([a.taskPath, a.taskId, a.position], [b.taskPath, b.taskId, b.position]))
    .map(({ taskId, channel, value }) => [taskId, channel, value === null ? undefined : decodeJson(value)]);
}

function adoptSends(checkpoint: Checkpoint, parentWrites: CheckpointPendingWrite[]): void {
  const sends = parentWrites.filter(([, channel]) => channel === TASKS).map(([, , send]) => send);
  const versions = Object.values(checkpoint.channel_versions);
  checkpoint.channel_values[TASKS] = sends;
  checkpoint.channel_versions[TASKS] = versions.length > 0 ? maxChannelVersion(...versions) : 1;
}
