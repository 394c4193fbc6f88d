import { StepError } from '../base/errors.js';
import { type Json, isJsonObject } from '../base/json.js';
import { required } from '../base/required.js';
import type { PlannedNode } from '../compiler/program.js';
import type { Run, Transaction } from '../db/database.js';
import { calleeOf } from '../nodes/node-type.js';
import type { Child, RecordedChild } from './children.js';
import type { EngineServices } from './services.js';
import { selectRouted } from './version-routing.js';
import { type WaitAnswer, errorAnswer } from './waits.js';

/** What answers a wait as it opens: a child run, a refusal or, with neither, someone outside. */
export type Answerer = { child?: Child; refusal?: WaitAnswer };

/**
 * Looks up what a node's callee is now. A workflow is run at its live version, or its canary. A fork stays with the
 * `recorded` one whatever the callee has become, since another would do its work over.
 */
export async function findAnswerer(
  services: EngineServices,
  tx: Transaction,
  { tenantId, conversationId, startedBy }: Run,
  { spec, config }: PlannedNode,
  { input: given, recorded }: { input: Json; recorded?: RecordedChild },
): Promise<Answerer> {
  const stages = required(calleeOf(spec));
  try {
    const callee = await services.findCallee(tx, tenantId, stages.name(config));
    const input = callee.acceptInput(isJsonObject(given) ? given : {});
    const detached = stages.detached(config);
    if (recorded) return { child: { ...recorded, ...(await selectHome(tx, recorded.workflowId)), input, detached } };
    if (callee.workflowId === undefined) return {};
    const live = await selectLive(tx, callee.workflowId, conversationId ?? startedBy);
    return { child: { ...live, input, detached } };
  } catch (error) {
    if (error instanceof StepError) return { refusal: errorAnswer(error) };
    throw error;
  }
}

/** A child run knows nothing of what its caller was promised, so its output is checked as the caller takes it. */
export async function acceptChildAnswer(
  services: EngineServices,
  tx: Transaction,
  { tenantId }: Run,
  { spec, config }: PlannedNode,
  answer: WaitAnswer,
): Promise<WaitAnswer> {
  const stages = calleeOf(spec);
  if (!stages || !('result' in answer) || !isJsonObject(answer.result)) return answer;
  try {
    const callee = await services.findCallee(tx, tenantId, stages.name(config));
    return { result: { output: callee.acceptOutput(answer.result.output ?? null) } };
  } catch (error) {
    if (error instanceof StepError) return errorAnswer(error);
    throw error;
  }
}

async function selectHome(tx: Transaction, workflowId: string): Promise<Pick<Child, 'workspaceId'>> {
  const home = await tx.workflow.findUnique({ where: { id: workflowId }, select: { workspaceId: true } });
  if (home) return home;
  throw new StepError('NOT_FOUND', 'The workflow that it ran has been deleted.', { hint: 'Fork from this step.' });
}

async function selectLive(tx: Transaction, workflowId: string, key: string): Promise<Omit<Child, 'input'>> {
  const routed = await selectRouted(tx, workflowId, key);
  if (routed) return { ...routed, workflowId };
  throw new StepError('NOT_PUBLISHED', 'The workflow that it calls has no live version.', { hint: 'Publish it.' });
}
