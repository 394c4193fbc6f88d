import { type Batch, ROWS_AT_ONCE } from './batches.js';

/** Few, since each takes its turns with it. */
const CONVERSATIONS_AT_ONCE = ROWS_AT_ONCE / 50;

/** Deletes the conversations in which nothing has happened since then. A new turn locks its own, and so keeps it. */
export async function deleteIdleConversations(batch: Batch, since: Date): Promise<void> {
  for (let deleted = CONVERSATIONS_AT_ONCE; deleted === CONVERSATIONS_AT_ONCE;) {
    deleted = await batch(
      (tx) => tx.$executeRaw`
        DELETE FROM conversations WHERE id = ANY(ARRAY(
          SELECT id FROM conversations
          WHERE updated_at <= ${since}
            AND NOT EXISTS (SELECT FROM turns WHERE conversation_id = conversations.id AND finished_at IS NULL)
          LIMIT ${CONVERSATIONS_AT_ONCE} FOR UPDATE SKIP LOCKED
        ))`,
    );
  }
}
