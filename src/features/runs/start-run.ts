import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import type { Run, Transaction } from '../../db/database.js';
import type { RunRequest } from '../../engine/start.js';
import { routeToVersion } from '../../engine/version-routing.js';
import { matching, notFound, requireJson, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { selectUsableFiles } from '../files/files.js';
import { freezeDraft } from '../workflows/diagnostics.js';
import { selectDraftIr } from '../workflows/drafts.js';
import { type Workflow, requireWorkflow } from '../workflows/workflows.js';
import { awaitRun } from './await-run.js';
import { type Keyed, findRepeated, hashRequest } from './idempotency.js';

export interface StartInput {
  workflowId: string;
  version?: string | null;
  draft?: boolean | null;
  input?: Json;
  idempotencyKey?: string | null;
  waitMs?: number | null;
  mocks?: Json;
  /** What a canary is sticky by, if not the credential. */
  routingKey?: string | null;
}

type Source = Pick<Run, 'programId' | 'versionId'>;

export async function startRun(
  ctx: RequestContext,
  request: StartInput,
  trigger: Run['trigger'] = 'API',
): Promise<Run> {
  const started = await ctx.transaction(async (tx) => {
    const workflow = await requireStartable(ctx, tx, request);

    // Before a version is chosen or the input checked: a publish since the first request must not change the answer.
    const keyed = keyOf(ctx, workflow, request);
    const repeated = keyed && (await findRepeated(tx, keyed));
    if (repeated) return repeated;

    const run = await ctx.engine.startRunEagerly(tx, {
      ...(await requestOf(ctx, tx, workflow, request)),
      ...keyed,
      trigger,
    });
    await recordAudit(ctx, tx, 'run.started', run, { workflowId: workflow.id, versionId: run.versionId });
    return run;
  });

  return request.waitMs ? awaitRun(ctx, started, request.waitMs) : started;
}

export async function requireStartable(ctx: RequestContext, tx: Transaction, request: StartInput): Promise<Workflow> {
  const { version = null, mocks = null, draft, waitMs } = request;
  const workflow = await requireWorkflow(ctx, tx, request.workflowId, 'start');
  if (draft || mocks !== null) authorize(ctx.actor, 'edit', 'Workflow', workflow);
  if (draft && version !== null) refuse('version', 'cannot be given together with `draft`');
  if (!draft && mocks !== null) refuse('mocks', 'is only for a run of the draft: set `draft` too');
  if (waitMs && waitMs < 0) refuse('waitMs', 'cannot be negative');
  return workflow;
}

/** What the engine is asked to run. */
export async function requestOf(
  ctx: RequestContext,
  tx: Transaction,
  workflow: Workflow,
  { version = null, mocks = null, draft, input, routingKey }: StartInput,
): Promise<Omit<RunRequest, 'trigger'>> {
  return {
    ...(await (draft
      ? chooseDraft(ctx, tx, workflow, mocks)
      : chooseVersion(ctx, tx, workflow, version, routingKey ?? ctx.actor.id))),
    tenantId: workflow.tenantId,
    workspaceId: workflow.workspaceId,
    workflowId: workflow.id,
    startedBy: ctx.actor.id,
    input: input ?? {},
    findFiles: (ids) => selectUsableFiles(ctx, tx, ids),
    mocks: mocks ?? undefined,
  };
}

/** `more` is whatever else a repeat has to have the same. */
export function keyOf(
  { actor, limits }: RequestContext,
  workflow: Workflow,
  request: StartInput,
  more: Json[] = [],
): Keyed | undefined {
  const { idempotencyKey = null, version = null, mocks = null, draft } = request;
  if (idempotencyKey === null) return undefined;
  const input = request.input ?? {};
  for (const [name, value] of Object.entries({ input, mocks })) requireJson(value, name, limits);
  return {
    workflowId: workflow.id,
    startedBy: actor.id,
    idempotencyKey: requireName(idempotencyKey, 'idempotencyKey'),
    requestHash: hashRequest([input, mocks, version, draft === true, ...more]),
  };
}

function refuse(path: string, reason: string): never {
  throw new UserError('INPUT_INVALID', `\`${path}\` ${reason}.`, path);
}

async function chooseDraft(ctx: RequestContext, tx: Transaction, workflow: Workflow, mocks: Json): Promise<Source> {
  if (mocks !== null && !isJsonObject(mocks)) refuse('mocks', 'must be an object of results by node id');
  requireJson(mocks, 'mocks', ctx.limits);
  const ir = await selectDraftIr(tx, workflow);
  const { programId } = await freezeDraft(ctx, tx, workflow, { ir, mocked: new Set(Object.keys(mocks ?? {})) });
  return { programId, versionId: null };
}

async function chooseVersion(
  ctx: RequestContext,
  tx: Transaction,
  workflow: Workflow,
  number: string | null,
  routingKey: string,
): Promise<Source> {
  const { id: workflowId, key, liveVersionId } = workflow;
  const routedId = routeToVersion(workflow, requireName(routingKey, 'routingKey'));
  if (routedId === null) {
    throw new UserError('NOT_PUBLISHED', `"${key}" has no live version. Publish it, or run its draft.`, 'workflowId');
  }
  if (number === null) return { programId: await ctx.engine.programs.idOfVersion(tx, routedId), versionId: routedId };
  const version = await tx.version.findFirst({ where: { workflowId, number: matching(number) } });
  if (version?.id !== liveVersionId) authorize(ctx.actor, 'edit', 'Workflow', workflow);
  return version ? { programId: version.programId, versionId: version.id } : notFound('version', 'version');
}
