import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { decodeJson } from '../../base/json.js';
import { agentKind } from '../../capabilities/agents/agent-kind.js';
import type { AgentSettings } from '../../capabilities/agents/agent.js';
import type { Transaction } from '../../db/database.js';
import { beginDeletion } from '../../engine/deletion/deletion.js';
import { selectUnfinished } from '../../engine/deletion/purge-workflow.js';
import type { ChildLink } from '../../engine/programs.js';
import type { RequestContext } from '../context.js';
import { type Workflow, requireWorkflow } from '../workflows/workflows.js';

const MOST_NAMED = 10;

export interface Deleted {
  deletedId: string;
  finished: boolean;
}

/** Takes its versions, runs and all else that is its own with it. */
export async function deleteWorkflow(ctx: RequestContext, { workflowId }: { workflowId: string }): Promise<Deleted> {
  const { id, tenantId } = await ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, workflowId, 'delete');
    // Publishing takes this lock, so no workflow beside it can begin to call it unseen.
    await tx.$executeRaw`SELECT FROM workflows WHERE workspace_id = ${workflow.workspaceId} ORDER BY id FOR NO KEY UPDATE`;
    if ((await markWorkflowsDeleted(ctx, tx, [workflow.id])) === 0) return workflow;
    await refuseWhileNeeded(tx, `The workflow "${workflow.key}"`, [workflow.id], await selectCallers(tx, workflow));
    await recordAudit(ctx, tx, 'workflow.deleted', workflow, { key: workflow.key });
    return workflow;
  });
  return { deletedId: id, finished: await beginDeletion(ctx, { of: 'workflow', id, tenantId }) };
}

/** Waits for the starts that are under way, and lets no other follow. Gives how many were not marked before. */
export async function markWorkflowsDeleted(ctx: RequestContext, tx: Transaction, ids: string[]): Promise<number> {
  await tx.$executeRaw`SELECT FROM workflows WHERE id = ANY(${ids}::text[]) ORDER BY id FOR UPDATE`;
  const { count } = await tx.workflow.updateMany({
    where: { id: { in: ids }, deletedAt: null },
    data: { deletedAt: ctx.clock.now(), liveVersionId: null, canaryVersionId: null, canaryPercent: null },
  });
  return count;
}

interface Callers {
  versions: string[];
  runs: string[];
}

export async function refuseWhileNeeded(
  tx: Transaction,
  subject: string,
  workflowIds: string[],
  callers: Callers = { versions: [], runs: [] },
): Promise<void> {
  const runs = new Set([...(await selectUnfinished(tx, workflowIds, MOST_NAMED + 1)), ...callers.runs]);
  const users = [
    describe('unfinished run', [...runs]),
    describe('live version', callers.versions),
    describe('agent', await selectAgents(tx, workflowIds)),
  ].flat();
  if (users.length > 0)
    throw new UserError('IN_USE', `${subject} cannot be deleted: it is used by ${users.join(' and ')}.`);
}

function describe(noun: string, names: string[]): string[] {
  if (names.length === 0) return [];
  const named = [...names.slice(0, MOST_NAMED), ...(names.length > MOST_NAMED ? ['…'] : [])];
  return [`the ${noun}${names.length > 1 ? 's' : ''} ${named.join(', ')}`];
}

async function selectAgents(tx: Transaction, workflowIds: string[]): Promise<string[]> {
  const agents = await tx.capability.findMany({
    where: { kind: agentKind.name },
    select: { name: true, settings: true },
  });
  return agents
    .filter(({ settings }) => workflowIds.includes(decodeJson<AgentSettings>(settings).workflowId ?? ''))
    .map(({ name }) => name);
}

/** The live versions, canaries and unfinished runs that may yet run it as a child, at any depth. */
async function selectCallers(tx: Transaction, { workspaceId, key }: Workflow): Promise<Callers> {
  const programs = await tx.$queryRaw<{ name: string; live: boolean; children: Uint8Array }[]>`
    SELECT name, live, children FROM programs JOIN (
      SELECT key || ' ' || number AS name, true AS live, program_id
      FROM workflows JOIN versions ON versions.id IN (live_version_id, canary_version_id)
      WHERE workspace_id = ${workspaceId}
      UNION ALL
      SELECT min(id), false, program_id FROM runs
      WHERE workspace_id = ${workspaceId} AND finished_at IS NULL GROUP BY program_id
    ) caller ON programs.id = program_id ORDER BY name`;
  const calling = programs.filter(({ children }) =>
    decodeJson<ChildLink[]>(children).some(({ keys }) => keys.includes(key)),
  );
  return {
    versions: calling.filter(({ live }) => live).map(({ name }) => name),
    runs: calling.filter(({ live }) => !live).map(({ name }) => name),
  };
}
