import { z } from 'zod';
import { AccessError } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { StepError, UserError } from '../../base/errors.js';
import { describeDepth, isFarTooDeep } from '../../base/json-depth.js';
import type { Json } from '../../base/json.js';
import { parseJson } from '../../base/parse-json.js';
import { required } from '../../base/required.js';
import type { Agent } from '../../capabilities/agents/agent.js';
import { hideLinks } from '../../capabilities/files/links.js';
import type { Transaction, Wait } from '../../db/database.js';
import { calleeOf } from '../../nodes/node-type.js';
import { requireJson } from '../arguments.js';
import { type RequestContext, type Services, createContext } from '../context.js';

const answerSchema = z.union([
  z.strictObject({ output: z.custom<Json>((given) => given !== undefined) }),
  z.strictObject({ error: z.object({ message: z.string() }) }),
]);

/** Takes a remote agent's answer. The token is the only credential, and a refusal does not use it up. */
export function answerCallback(services: Services, token: string, body: string): Promise<void> {
  const claim = services.capabilities.callbacks.verify(token);
  if (!claim) throw new AccessError('FORBIDDEN', 'This callback URL is not one that Weft made.');
  const ctx = createContext(services, {
    id: 'callback',
    credentialId: 'callback',
    tenantId: claim.tenantId,
    grants: [],
  });
  const answer = readAnswer(ctx, body);

  return ctx.transaction(async (tx) => {
    const wait =
      (await tx.wait.findFirst({ where: { id: claim.waitId, kind: 'callback', status: 'OPEN' } })) ?? closed();
    const name = await selectAgentName(ctx, tx, wait);
    const agent = await ctx.capabilities.findAgent(tx, wait.tenantId, name);
    const taken = await ('error' in answer
      ? ctx.engine.failWait(tx, wait, agent.failure(answer.error.message))
      : ctx.engine.answerWait(tx, wait, { output: acceptOutput(agent, answer.output) }));
    if (!taken) closed();
    await recordAudit(ctx, tx, 'agent.answered', wait, { name, runId: wait.runId, failed: 'error' in answer });
  });
}

function readAnswer({ limits }: RequestContext, body: string): z.output<typeof answerSchema> {
  const expected = 'The body must be JSON: either { "output": … } or { "error": { "message": "…" } }.';
  if (isFarTooDeep(body, limits))
    throw new UserError('LIMIT_EXCEEDED', `\`output\` ${describeDepth(limits)}.`, 'output');
  let json: Json;
  try {
    json = parseJson(body);
  } catch {
    throw new UserError('BAD_REQUEST', expected);
  }
  requireJson(json, 'output', limits);
  // Written out afresh first, so that no choice of escapes gets a token past.
  const { data } = answerSchema.safeParse(JSON.parse(hideLinks(JSON.stringify(json))));
  if (!data) throw new UserError('BAD_REQUEST', expected);
  return data;
}

async function selectAgentName({ engine }: RequestContext, tx: Transaction, wait: Wait): Promise<string> {
  const { programId } = await tx.run.findUniqueOrThrow({ where: { id: wait.runId }, select: { programId: true } });
  const { spec, config } = required((await engine.programs.load(tx, programId)).nodes.get(wait.nodeId));
  return required(calleeOf(spec)).name(config);
}

function acceptOutput(agent: Agent, output: Json): Json {
  try {
    return agent.acceptOutput(output);
  } catch (error) {
    throw error instanceof StepError ? new UserError(error.code, error.message, 'output') : error;
  }
}

function closed(): never {
  throw new UserError('CALLBACK_CLOSED', 'This callback is no longer open: it has been used, or its step has ended.');
}
