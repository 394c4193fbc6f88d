import { decodeJson } from '../../base/json.js';
import type { Event, Transaction } from '../../db/database.js';
import type { Engine } from '../engine.js';
import { runIdOfReply } from '../journal/replies.js';

export async function readEventTexts(
  tx: Transaction,
  { masks }: Engine,
  events: readonly Event[],
): Promise<(string | null)[]> {
  const maskOf = await masks.ofRunIds(
    tx,
    events.flatMap((event) => (event.text ? speakerOf(event) : [])),
  );
  return events.map((event) => {
    const { nodeId, type, text: stored } = event;
    if (!stored) return null;
    const text = decodeJson<string>(stored);
    const mask = maskOf.get(speakerOf(event));
    if (!mask || nodeId === null) return text;
    return type === 'REPLY' ? mask.reply(nodeId, text) : mask.eventText(nodeId, type, text);
  });
}

/** The run that has the event's node. A reply may come from a run below the one that shows it. */
function speakerOf({ runId, replyId }: Event): string {
  return replyId === null ? runId : runIdOfReply(replyId);
}
