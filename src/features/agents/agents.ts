import { authorize } from '../../access/ability.js';
import { tenantIdOf } from '../../access/actor.js';
import { StepError, UserError } from '../../base/errors.js';
import { type Json, type JsonObject, decodeJson, isJsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import { agentKind } from '../../capabilities/agents/agent-kind.js';
import type { AgentSettings } from '../../capabilities/agents/agent.js';
import type { Capability, Transaction } from '../../db/database.js';
import { requireJson } from '../arguments.js';
import { type Registered, addCapability, present, updateCapability } from '../capabilities/capabilities.js';
import { type Trial, tryCapability } from '../capabilities/try-capability.js';
import type { RequestContext } from '../context.js';
import { loadRunEnding } from '../runs/runs.js';
import { startRun } from '../runs/start-run.js';
import { requireWorkflow } from '../workflows/workflows.js';

export { agentKind };
export type Agent = Registered<AgentSettings>;

const TRIAL_WAIT_MS = 25_000;

export async function registerAgent(ctx: RequestContext, registration: { name: string }): Promise<Agent> {
  authorize(ctx.actor, 'create', 'Capability');
  return ctx.transaction(async (tx) => {
    const row = await addCapability(ctx, tx, agentKind, registration);
    await requireBacking(ctx, tx, row);
    return present(agentKind, row);
  });
}

export function updateAgent(ctx: RequestContext, { agentId, ...changes }: { agentId: string }): Promise<Agent> {
  return updateCapability(ctx, agentKind, agentId, changes, (tx, row) => requireBacking(ctx, tx, row));
}

/** An agent lets every workflow of the tenant start this one, so whoever registers it has to have that right. */
async function requireBacking(ctx: RequestContext, tx: Transaction, { settings }: Capability): Promise<void> {
  const { workflowId } = decodeJson<AgentSettings>(settings);
  if (workflowId !== undefined) await requireWorkflow(ctx, tx, workflowId, 'start');
}

/** A trial has no wait for a callback to answer, so that of a remote agent ends once the request is taken. */
export function tryAgent(ctx: RequestContext, request: { agentId: string; input?: Json }): Promise<Trial> {
  return tryCapability(ctx, agentKind, request.agentId, async ({ agents }, name, options, row) => {
    const input = request.input ?? {};
    requireJson(input, 'input', ctx.limits);
    if (!isJsonObject(input)) throw new UserError('INPUT_INVALID', '`input` must be an object.', 'input');
    if (present(agentKind, row).workflowId !== undefined) return runBacking(ctx, name, input);
    await agents.send(name, input, options);
    return { accepted: true };
  });
}

async function runBacking(ctx: RequestContext, name: string, given: JsonObject): Promise<Json> {
  const agent = await ctx.transaction((tx) => ctx.capabilities.findAgent(tx, tenantIdOf(ctx.actor), name));
  const input = agent.acceptInput(given);
  const run = await startRun(ctx, { workflowId: required(agent.workflowId), input, waitMs: TRIAL_WAIT_MS });
  const { output, error } = await loadRunEnding(ctx, run);
  if (error) throw new StepError(error.code, error.message, { hint: error.hint ?? undefined });
  return { runId: run.id, status: run.status, output: run.status === 'COMPLETED' ? agent.acceptOutput(output) : null };
}
