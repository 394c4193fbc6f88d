import { authorize, may, reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import { encodeJson } from '../../base/json.js';
import type { Conversation as ConversationRow, Transaction } from '../../db/database.js';
import { lockConversation } from '../../engine/chat/lock.js';
import { isFinal, lockRun } from '../../engine/status.js';
import { matching, matchingIfGiven, notFound, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';
import { type Workflow, requireWorkflow } from '../workflows/workflows.js';

export type Conversation = Omit<ConversationRow, 'fields' | 'secrets'>;
const omit = { fields: true, secrets: true } as const;

/** An application names its end user so that an id which that user made up finds nothing. */
type Address = { conversationId: string; endUserId?: string | null };
type Labels = { endUserId?: string | null; title?: string | null };
type Filter = { workflowId?: string | null; ownerId?: string | null; endUserId?: string | null };

function selectConversation(ctx: RequestContext, tx: Transaction, { conversationId, endUserId }: Address) {
  const where = { id: matching(conversationId), endUserId: matchingIfGiven(endUserId) };
  return tx.conversation.findFirst({ where: { ...where, AND: reach(ctx.actor, 'read', 'Conversation') }, omit });
}

export async function findConversation(ctx: RequestContext, address: Address): Promise<Conversation | null> {
  return may(ctx.actor, 'read', 'Conversation') ? ctx.transaction((tx) => selectConversation(ctx, tx, address)) : null;
}

export async function requireConversation(
  ctx: RequestContext,
  tx: Transaction,
  address: Address,
  action: 'edit' | 'delete',
): Promise<Conversation> {
  authorize(ctx.actor, action, 'Conversation');
  const conversation = (await selectConversation(ctx, tx, address)) ?? notFound('conversation', 'conversationId');
  authorize(ctx.actor, action, 'Conversation', conversation);
  return conversation;
}

export async function listConversations(
  ctx: RequestContext,
  request: Filter & PageRequest,
): Promise<Page<Conversation>> {
  const { workflowId, ownerId, endUserId } = request;
  const filter = {
    workflowId: matchingIfGiven(workflowId),
    ownerId: matchingIfGiven(ownerId),
    endUserId: matchingIfGiven(endUserId),
  };
  return newestFirst(ctx, request, [filter, reach(ctx.actor, 'read', 'Conversation')], (tx, query) =>
    tx.conversation.findMany({ ...query, omit }),
  );
}

export function createConversation(ctx: RequestContext, input: Labels & { workflowId: string }): Promise<Conversation> {
  return ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, input.workflowId, 'start');
    const conversation = await insertConversation(ctx, tx, workflow, input);
    await recordAudit(ctx, tx, 'conversation.created', conversation, { workflowId: workflow.id });
    return conversation;
  });
}

export function insertConversation(
  { actor, clock }: RequestContext,
  tx: Transaction,
  { id: workflowId, tenantId, workspaceId }: Workflow,
  { endUserId = null, title = null }: Labels,
): Promise<Conversation> {
  const now = clock.now();
  const data = {
    id: newId('conv'),
    tenantId,
    workspaceId,
    workflowId,
    ownerId: actor.id,
    endUserId: endUserId === null ? null : requireName(endUserId, 'endUserId'),
    title: title === null ? null : requireName(title, 'title'),
    fields: encodeJson({}),
    createdAt: now,
    updatedAt: now,
  };
  return tx.conversation.create({ data, omit });
}

/** Cancels its unfinished turns. Their runs stay, since an owner may not erase the record of what was done. */
export function deleteConversation(ctx: RequestContext, address: Address): Promise<string> {
  return ctx.transaction(async (tx) => {
    const conversation = await requireConversation(ctx, tx, address, 'delete');
    const { id } = conversation;
    const where = { conversationId: id, finishedAt: null };

    // Every run is locked before the conversation is, which the first cancel does.
    const unfinished: string[] = [];
    for (const { runId } of await tx.turn.findMany({ where, select: { runId: true }, orderBy: { number: 'desc' } })) {
      const run = await lockRun(tx, runId);
      if (run && !isFinal(run.status)) unfinished.push(runId);
    }
    for (const runId of unfinished) await ctx.engine.cancelRun(tx, runId);
    if (!(await lockConversation(tx, id))) notFound('conversation', 'conversationId');
    if ((await tx.turn.count({ where })) > 0) {
      throw new UserError('CONVERSATION_BUSY', 'A message arrived just now. Try again.', 'conversationId');
    }

    await tx.conversation.deleteMany({ where: { id } });
    await recordAudit(ctx, tx, 'conversation.deleted', conversation, { cancelledRunIds: unfinished });
    return id;
  });
}
