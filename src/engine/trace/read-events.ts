import { decodeJson } from '../../base/json.js';
import type { Event, Transaction } from '../../db/database.js';
import type { Engine } from '../engine.js';

export async function readEventTexts(
  tx: Transaction,
  { masks }: Engine,
  events: readonly Event[],
): Promise<(string | null)[]> {
  const maskOf = await masks.ofRunIds(
    tx,
    events.flatMap(({ runId, text }) => (text ? runId : [])),
  );
  return events.map(({ runId, nodeId, type, text: stored }) => {
    if (!stored) return null;
    const text = decodeJson<string>(stored);
    const mask = maskOf.get(runId);
    return mask && nodeId !== null ? mask.eventText(nodeId, type, text) : text;
  });
}
