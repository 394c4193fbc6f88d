import { UserError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import { required } from '../base/required.js';
import type { Ending } from '../compiler/host.js';
import type { Run, Transaction, Wait } from '../db/database.js';
import type { ChildRequest } from '../nodes/node-type.js';
import { childCancelled, childFailed, childRefused, childTooDeep } from './child-errors.js';
import type { LoadedProgram } from './programs.js';
import type { EngineServices } from './services.js';
import { startRun } from './start.js';
import { type WaitAnswer, storeAnswer } from './waits.js';

export interface Child extends Pick<Run, 'workspaceId' | 'workflowId' | 'versionId' | 'programId'> {
  input: JsonObject;
  recordScope?: number;
  /** Its wait is answered as it starts, so it is neither cancelled with its parent nor counted in it. */
  detached?: boolean;
}

/** A child that a fork goes through again. */
export type RecordedChild = Pick<Child, 'workflowId' | 'versionId' | 'programId' | 'recordScope'>;

/** The child that a node was linked to when its workflow was published. */
export function linkedChild({ children }: LoadedProgram, parent: Run, { key, version, input }: ChildRequest): Child {
  const { workflowId, versionId, programId } = required(
    children.find((link) => link.key === key && link.version === version),
  );
  return { workspaceId: parent.workspaceId, workflowId, versionId, programId, input };
}

/** Starts the run that answers a wait. It is part of the parent's commit, so a step never has two or none. */
export async function startChild(
  services: EngineServices,
  tx: Transaction,
  parent: Run,
  wait: Wait,
  { detached, ...child }: Child,
): Promise<void> {
  const { irDepth } = services.language.limits;
  if ((await depthOf(tx, parent)) >= irDepth) {
    await storeAnswer(services, tx, wait, { error: childTooDeep(irDepth) });
    return;
  }
  try {
    await startRun(services, tx, {
      ...child,
      tenantId: parent.tenantId,
      startedBy: parent.startedBy,
      formerStarters: parent.formerStarters,
      trigger: parent.trigger,
      parentId: parent.id,
      parentStep: wait.stepNumber,
      parentWaitId: detached ? null : wait.id,
      rootId: parent.rootId ?? parent.id,
      // A detached child may outlive the turn.
      conversationId: detached ? null : parent.conversationId,
      // A fork of a turn has the turn's chat and no conversation to find it by.
      chat: detached || parent.conversationId !== null ? null : parent.chat,
    });
    if (detached) await storeAnswer(services, tx, wait, { result: null });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    await storeAnswer(services, tx, wait, { error: childRefused(error) });
  }
}

/** How many runs are above it. */
async function depthOf(tx: Transaction, { parentId, rootId }: Run): Promise<number> {
  if (parentId === null) return 0;
  if (parentId === rootId) return 1;
  const above = await tx.$queryRaw<unknown[]>`
    WITH RECURSIVE above AS (
      SELECT parent_id FROM runs WHERE id = ${parentId}
      UNION ALL
      SELECT runs.parent_id FROM above JOIN runs ON runs.id = above.parent_id
    )
    SELECT 1 FROM above`;
  return above.length;
}

/** Tells the step that waits for a run how the run ended. Without an ending, it was cancelled. */
export async function answerParent(
  services: EngineServices,
  tx: Transaction,
  { id, tenantId, parentId, parentWaitId }: Run,
  ending: Ending | undefined,
): Promise<void> {
  if (parentId === null || parentWaitId === null) return;
  await storeAnswer(services, tx, { id: parentWaitId, tenantId, runId: parentId }, answerOf(id, ending));
}

function answerOf(runId: string, ending: Ending | undefined): WaitAnswer {
  if (!ending) return { error: childCancelled() };
  return 'output' in ending ? { result: { output: ending.output, runId } } : { error: childFailed(ending.error) };
}

/** Adds what finished children used to their parent and its steps. A wait closes once, so each is counted once. */
export async function countChildren(tx: Transaction, waitIds: string[]): Promise<void> {
  await tx.$executeRaw`
    WITH child AS (
      SELECT parent_id, parent_step, input_tokens, output_tokens, cost_usd FROM runs
      WHERE parent_wait_id = ANY(${waitIds}::text[])
        AND (input_tokens, output_tokens, cost_usd) IS DISTINCT FROM (0, 0, 0)
    ), counted AS (
      UPDATE steps SET
        input_tokens = coalesce(steps.input_tokens, 0) + child.input_tokens,
        output_tokens = coalesce(steps.output_tokens, 0) + child.output_tokens,
        cost_usd = CASE WHEN steps.input_tokens IS NULL THEN 0 ELSE steps.cost_usd END + child.cost_usd
      FROM child WHERE run_id = parent_id AND number = parent_step
    )
    UPDATE runs SET
      input_tokens = runs.input_tokens + total.input_tokens,
      output_tokens = runs.output_tokens + total.output_tokens,
      cost_usd = runs.cost_usd + total.cost_usd
    FROM (
      SELECT parent_id AS id, sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
        CASE WHEN count(cost_usd) = count(*) THEN sum(cost_usd) END AS cost_usd
      FROM child GROUP BY parent_id
    ) total WHERE runs.id = total.id`;
}

/** For each of these runs, its own id and those of the unfinished runs below it that it waits for. */
export async function unfinishedFamilies(tx: Transaction, runIds: string[]): Promise<{ top: string; id: string }[]> {
  return tx.$queryRaw`
    WITH RECURSIVE family (top, id) AS (
      SELECT id, id FROM runs WHERE id = ANY(${runIds}::text[]) AND finished_at IS NULL
      UNION ALL
      SELECT top, runs.id FROM family JOIN runs ON runs.parent_id = family.id
      WHERE finished_at IS NULL AND parent_wait_id IS NOT NULL
    )
    SELECT top, id FROM family`;
}
