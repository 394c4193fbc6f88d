import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import { type Json, decodeJson, encodeJson } from '../../base/json.js';
import { sortedBy } from '../../base/sorted-by.js';
import type { SavedCase, Transaction } from '../../db/database.js';
import { type Case, parseCases } from '../../engine/cases/case.js';
import { requireJson } from '../arguments.js';
import type { RequestContext } from '../context.js';
import type { Workflow } from '../workflows/workflows.js';

type Owner = Pick<Workflow, 'id' | 'tenantId'>;

/** By name, whatever the database's collation. */
export async function selectCases(tx: Transaction, workflowId: string): Promise<Case[]> {
  const rows = await tx.savedCase.findMany({ where: { workflowId }, select: { name: true, definition: true } });
  return sortedBy(rows, ({ name }) => name).map(({ definition }) => decodeJson<Case>(definition));
}

/** Every change of a workflow's cases begins here, so changes take turns and a publish can tell that there was one. */
export async function beginChange(tx: Transaction, workflowId: string): Promise<void> {
  await tx.workflow.updateMany({ where: { id: workflowId }, data: { casesRevision: { increment: 1 } } });
}

export function requireCaseJson({ limits }: RequestContext, json: Json, path: string): Json {
  requireJson(json, path, limits, 'casesBytes');
  return json;
}

/** Takes the place of the case of the same name. */
export async function storeCase(ctx: RequestContext, tx: Transaction, workflow: Owner, one: Case): Promise<SavedCase> {
  await beginChange(tx, workflow.id);
  const { definition, updatedAt, ...identity } = rowOf(ctx, workflow, one);
  const saved = await tx.savedCase.upsert({
    where: { workflowId_name: { workflowId: workflow.id, name: one.name } },
    create: { ...identity, definition, updatedAt },
    update: { definition, updatedAt },
  });
  await requireRoom(ctx, tx, workflow.id);
  return saved;
}

/** Checks a list of cases, which lies at `path` in the operation's input, and makes it all that the workflow has. */
export async function replaceCases(
  ctx: RequestContext,
  tx: Transaction,
  workflow: Owner,
  given: Json,
  path: string,
): Promise<void> {
  const cases = parseCases(requireCaseJson(ctx, given, path), path);
  requireCount(ctx, cases.length);
  await beginChange(tx, workflow.id);
  await tx.savedCase.deleteMany({ where: { workflowId: workflow.id } });
  await tx.savedCase.createMany({ data: cases.map((one) => rowOf(ctx, workflow, one)) });
}

function rowOf({ clock }: RequestContext, { id: workflowId, tenantId }: Owner, one: Case) {
  return {
    id: newId('case'),
    tenantId,
    workflowId,
    name: one.name,
    definition: encodeJson(one),
    updatedAt: clock.now(),
  };
}

async function requireRoom(ctx: RequestContext, tx: Transaction, workflowId: string): Promise<void> {
  const [{ count, bytes }] = await tx.$queryRaw<[{ count: number; bytes: number }]>`
    SELECT count(*)::int AS count, sum(octet_length(definition))::float8 AS bytes
    FROM saved_cases WHERE workflow_id = ${workflowId}`;
  requireCount(ctx, count);
  const { casesBytes } = ctx.limits;
  if (bytes > casesBytes) {
    throw new UserError(
      'LIMIT_EXCEEDED',
      `The workflow's cases would be larger than the limit of ${casesBytes} bytes (WEFT_LIMIT_CASES_BYTES).`,
    );
  }
}

export function requireCount({ limits }: RequestContext, count: number): void {
  if (count <= limits.cases) return;
  throw new UserError('LIMIT_EXCEEDED', `The workflow would have more than the limit of ${limits.cases} cases.`);
}
