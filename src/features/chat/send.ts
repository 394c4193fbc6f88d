import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import type { FileValue } from '../../base/file-value.js';
import { required } from '../../base/required.js';
import type { Run, Transaction } from '../../db/database.js';
import { fileValueOf } from '../../db/file-rows.js';
import { notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { selectUsableFiles } from '../files/files.js';
import { awaitRun } from '../runs/await-run.js';
import { findRepeated } from '../runs/idempotency.js';
import { type StartInput, keyOf, requestOf, requireStartable } from '../runs/start-run.js';
import { type Conversation, findConversation, insertConversation, requireConversation } from './conversations.js';
import { type Message, readReply } from './messages.js';

interface SendInput extends Omit<StartInput, 'workflowId' | 'routingKey'> {
  workflowId?: string | null;
  conversationId?: string | null;
  endUserId?: string | null;
  message: string;
  files?: readonly string[] | null;
}

/** The conversation and its messages are missing if it has been deleted since. */
type Sent = { run: Run; conversation: Conversation | null; reply: Message | null };

/** Starts a turn: the first of a new conversation, or the next of one of the caller's own. */
export async function sendMessage(ctx: RequestContext, input: SendInput): Promise<Sent> {
  const started = await ctx.transaction((tx) => acceptMessage(ctx, tx, input));
  const run = input.waitMs ? await awaitRun(ctx, started, input.waitMs) : started;
  const conversation = await findConversation(ctx, { conversationId: required(run.conversationId) });
  return { run, conversation, reply: conversation && (await readReply(ctx, conversation, required(run.turn))) };
}

async function acceptMessage(ctx: RequestContext, tx: Transaction, input: SendInput): Promise<Run> {
  const { conversationId = null, endUserId = null, message } = input;
  const fileIds = [...(input.files ?? [])];
  const continued = conversationId === null ? null : await requireContinued(ctx, tx, conversationId, input);
  const workflowId = continued?.workflowId ?? input.workflowId;
  if (typeof workflowId !== 'string') {
    throw new UserError('INPUT_INVALID', 'Give `conversationId`, or `workflowId` for a new one.', 'workflowId');
  }
  const request = { ...input, workflowId };
  const workflow = await requireStartable(ctx, tx, request);
  checkMessage(ctx, message, fileIds);

  const keyed = keyOf(ctx, workflow, request, [conversationId, endUserId, message, fileIds]);
  const repeated = keyed && (await findRepeated(tx, keyed));
  if (repeated) return repeated;

  const conversation = continued ?? (await insertConversation(ctx, tx, workflow, { endUserId }));
  const run = await ctx.engine.startTurn(tx, {
    ...(await requestOf(ctx, tx, workflow, { ...request, routingKey: conversation.id })),
    ...keyed,
    conversationId: conversation.id,
    message,
    files: await requireFiles(ctx, tx, fileIds),
  });
  const details = { workflowId, versionId: run.versionId, conversationId: conversation.id };
  await recordAudit(ctx, tx, 'run.started', run, details);
  return run;
}

/** Leaving `endUserId` out is no way into an end user's conversation. */
async function requireContinued(ctx: RequestContext, tx: Transaction, conversationId: string, input: SendInput) {
  const conversation = await requireConversation(ctx, tx, { conversationId }, 'edit');
  const { endUserId = null, workflowId = null } = input;
  const matches = conversation.endUserId === endUserId && [null, conversation.workflowId].includes(workflowId);
  if (matches) return conversation;
  throw new UserError('NOT_FOUND', 'There is no such conversation of this workflow and end user.', 'conversationId');
}

function checkMessage({ limits }: RequestContext, message: string, fileIds: string[]): void {
  if (message.length > limits.messageLength) {
    throw new UserError(
      'LIMIT_EXCEEDED',
      `\`message\` is past the limit of ${limits.messageLength} characters.`,
      'message',
    );
  }
  if (fileIds.length > limits.messageFiles) {
    throw new UserError('LIMIT_EXCEEDED', `\`files\` is past the limit of ${limits.messageFiles} files.`, 'files');
  }
  if (message.trim() === '' && fileIds.length === 0) {
    throw new UserError('INPUT_INVALID', '`message` cannot be blank unless there are `files`.', 'message');
  }
}

async function requireFiles(ctx: RequestContext, tx: Transaction, ids: string[]): Promise<FileValue[]> {
  const usable = ids.length > 0 ? await selectUsableFiles(ctx, tx, ids) : [];
  return ids.map((id, index) =>
    fileValueOf(usable.find((file) => file.id === id) ?? notFound('file', `files[${index}]`)),
  );
}
