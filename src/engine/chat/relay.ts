import { encodeJson } from '../../base/json.js';
import type { Run, Transaction } from '../../db/database.js';
import { notify } from '../../db/notify.js';
import type { TracedEvent } from '../journal/batch.js';
import { replyIdOf } from '../journal/replies.js';
import { runTopic } from '../topics.js';

/**
 * Repeats a child run's REPLY events on the run of its turn, which is the one that the user follows. It opens the
 * child's commit, since a run's row is locked before its children's. If the child's fence then fails, this is undone.
 */
export async function relayReplies(tx: Transaction, child: Run, events: TracedEvent[]): Promise<void> {
  const { id, tenantId, rootId: runId, conversationId } = child;
  if (runId === null || conversationId === null) return;
  const replies = events.filter(({ type }) => type === 'REPLY');
  if (replies.length === 0) return;

  const [turn] = await tx.run.updateManyAndReturn({
    where: { id: runId, finishedAt: null },
    data: { lastEvent: { increment: replies.length } },
    select: { lastEvent: true },
  });
  if (!turn) return;
  await tx.event.createMany({
    data: replies.map(({ type, at, step, attempt, text, replaces }, index) => ({
      tenantId,
      runId,
      sequence: turn.lastEvent - replies.length + index + 1,
      type,
      at,
      nodeId: step.nodeId,
      attempt,
      text: encodeJson(text),
      replyId: replyIdOf(id, step.number),
      replaces,
    })),
  });
  notify(tx, runTopic(runId));
}
