/**
 * A turn of a chat is a run, which no worker may claim until every earlier turn has ended.
 *
 *     accepted (here) ─► opened, by its first claim ─► ended, by the commit that ends its run
 *
 * A turn is accepted and ended under its conversation's row lock. So of a new turn and the end of the one before, one
 * sees the other, and the new turn gets a job that finds its way clear.
 */
import { UserError } from '../../base/errors.js';
import type { FileValue } from '../../base/file-value.js';
import { type JsonObject, decodeJson, encodeJson } from '../../base/json.js';
import type { Run, Transaction } from '../../db/database.js';
import { recordFileUses } from '../../db/file-rows.js';
import type { EngineServices } from '../services.js';
import { type RunRequest, startRun } from '../start.js';
import { turnInputFields } from './fields.js';
import { lockConversation } from './lock.js';

export interface TurnRequest extends Omit<RunRequest, 'trigger'> {
  conversationId: string;
  message: string;
  files: FileValue[];
}

export async function startTurn(
  services: EngineServices,
  tx: Transaction,
  { message, files, ...request }: TurnRequest,
): Promise<Run> {
  const { conversationId, tenantId } = request;
  await lockConversation(tx, conversationId);
  const conversation = await tx.conversation.findUnique({ where: { id: conversationId } });
  if (!conversation) throw new UserError('NOT_FOUND', 'There is no such conversation.', 'conversationId');
  await requireRoom(services, tx, conversationId);

  const number = conversation.turnCount + 1;
  const program = await services.programs.load(tx, request.programId);
  const fields = turnInputFields(program, decodeJson<JsonObject>(conversation.fields), request.input);
  const run = await startRun(services, tx, { ...request, trigger: 'CHAT', turn: number, fields });
  const fileIds = files.map(({ id }) => id);
  await recordFileUses(tx, run, fileIds);

  const { id: runId, createdAt } = run;
  const said = { message: encodeJson(message), files: encodeJson(files) };
  await tx.turn.createMany({ data: { tenantId, conversationId, number, runId, createdAt, ...said } });
  await tx.conversation.updateMany({
    where: { id: conversationId },
    data: { turnCount: number, updatedAt: createdAt },
  });
  return run;
}

/** An approval may take days, and a message queued behind it would be met with silence for as long. */
async function requireRoom({ clock, language }: EngineServices, tx: Transaction, conversationId: string) {
  const unfinished = await tx.turn.findMany({
    where: { conversationId, finishedAt: null },
    select: { number: true, runId: true },
    orderBy: { number: 'asc' },
  });
  const [current] = unfinished;
  if (!current) return;

  const approvals = await tx.wait.count({
    where: {
      kind: 'approval',
      status: 'OPEN',
      OR: [{ dueAt: null }, { dueAt: { gt: clock.now() } }],
      run: { conversationId, OR: [{ id: current.runId }, { rootId: current.runId }] },
    },
  });
  if (approvals > 0) {
    const message = `Turn ${current.number} waits for an approval, so the message was not sent. Send it once that is decided, or cancel the run ${current.runId}.`;
    throw new UserError('APPROVAL_PENDING', message, 'conversationId');
  }
  const { unfinishedTurns } = language.limits;
  if (unfinished.length >= unfinishedTurns) {
    const message = `The conversation has reached the limit of ${unfinishedTurns} unfinished turns. Wait for a reply.`;
    throw new UserError('LIMIT_EXCEEDED', message, 'conversationId');
  }
}
