import { type JsonObject, encodeJson } from '../../base/json.js';
import type { Run, Transaction } from '../../db/database.js';
import type { EngineServices } from '../services.js';
import { Masks } from '../trace/masking/masks.js';
import { lockConversation } from './lock.js';
import { composeWords } from './words.js';

/**
 * Stores the reply of a turn whose run this commit ends, and lets the next turn go. Only a run that completed has
 * `fields` to leave. It does nothing for a run that is no turn.
 */
export async function endTurn(
  { programs, masks, queue, clock }: EngineServices,
  tx: Transaction,
  run: Run,
  fields: JsonObject | undefined,
): Promise<void> {
  const { tenantId, conversationId, turn: number, status, finishedAt } = run;
  if (conversationId === null || number === null) return;
  // The shared masks remember how far they have read, and this commit may yet fail.
  const engine = { programs, masks: (await masks.apply(tx, run)) ? new Masks(programs) : masks };
  await lockConversation(tx, conversationId);
  const secrets = fields && (await engine.masks.ofRunIds(tx, [run.id])).get(run.id)?.secretsIn(fields);
  const left = fields && { fields: encodeJson(fields), secrets: secrets?.length ? encodeJson(secrets) : null };
  await tx.conversation.updateMany({ where: { id: conversationId }, data: { updatedAt: clock.now(), ...left } });

  const where = { conversationId_number: { conversationId, number } };
  const { plain, masked } = await composeWords(tx, engine, await tx.turn.findUniqueOrThrow({ where }));
  const differs = masked.message !== plain.message || masked.reply !== plain.reply;
  const words = { reply: encodeJson(plain.reply), masked: differs ? encodeJson(masked) : null };
  await tx.turn.update({ where, data: { status, finishedAt, ...words }, select: { number: true } });

  const next = await tx.turn.findFirst({
    where: { conversationId, finishedAt: null },
    select: { number: true, runId: true },
    orderBy: { number: 'asc' },
  });
  if (next && next.number > number) await queue.sendRunJob(tx, { tenantId, runId: next.runId, urgent: true });
}
