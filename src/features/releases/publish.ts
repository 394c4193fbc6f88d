import semver from 'semver';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import { type Json, isJsonObject } from '../../base/json.js';
import type { Version } from '../../db/database.js';
import type { Diagnostic } from '../../ir/diagnostic.js';
import { requireText } from '../arguments.js';
import { passCases, requireFreshPass } from '../cases/gate.js';
import type { RequestContext } from '../context.js';
import { release } from './canary.js';
import { freezeDraft } from '../workflows/diagnostics.js';
import { selectDraftIr } from '../workflows/drafts.js';
import { lockWorkflow } from '../workflows/workflows.js';

interface PublishInput {
  workflowId: string;
  version?: string | null;
  notes?: string | null;
  canaryPercent?: number | null;
  expectedRevision?: number | null;
}

/** Freezes the draft as a version and makes it live, or a canary. Runs in flight keep the version they started on. */
export async function publishWorkflow(
  ctx: RequestContext,
  { workflowId, version: wanted = null, notes = null, canaryPercent = null, expectedRevision }: PublishInput,
): Promise<{ version: Version; diagnostics: Diagnostic[] }> {
  const pass = await passCases(ctx, workflowId);
  return ctx.transaction(async (tx) => {
    const workflow = await lockWorkflow(ctx, tx, workflowId);
    if ((expectedRevision ?? workflow.draftRevision) !== workflow.draftRevision) {
      const message = `The draft is not at revision ${expectedRevision}. Look at what has changed, and publish again.`;
      throw new UserError('DRAFT_STALE', message, 'expectedRevision');
    }

    const ir = await selectDraftIr(tx, workflow);
    const { programId, diagnostics } = await freezeDraft(ctx, tx, workflow, { ir });
    await requireFreshPass(ctx, tx, { workflowId, programId }, pass);

    const earlier = await tx.version.findMany({ where: { workflowId }, select: { number: true } });
    const taken = earlier.map(({ number }) => number);
    const version = await tx.version.create({
      data: {
        id: newId('ver'),
        tenantId: workflow.tenantId,
        workflowId,
        number: wanted === null ? nextNumber(ir, taken) : requireNewNumber(wanted, taken),
        notes: notes && requireText(notes, 'notes'),
        programId,
        publishedBy: ctx.actor.id,
        publishedAt: ctx.clock.now(),
      },
    });
    await release(ctx, tx, workflow, version, canaryPercent);
    await recordAudit(ctx, tx, 'workflow.published', workflow, {
      version: version.number,
      ...(canaryPercent !== null && { canaryPercent }),
    });
    return { version, diagnostics };
  });
}

function isVersionNumber(text: unknown): text is string {
  return typeof text === 'string' && semver.valid(text) === text;
}

function requireNewNumber(number: string, taken: string[]): string {
  if (taken.includes(number)) {
    throw new UserError('ALREADY_EXISTS', `Version ${number} is already published, and cannot change.`, 'version');
  }
  if (isVersionNumber(number)) return number;
  throw new UserError('INPUT_INVALID', '`version` must be a semantic version, such as 1.2.0.', 'version');
}

function nextNumber(ir: Json, taken: string[]): string {
  if (isJsonObject(ir) && isVersionNumber(ir.version) && !taken.includes(ir.version)) return ir.version;
  const [highest] = taken.toSorted(semver.rcompare);
  return highest ? new semver.SemVer(highest).inc('patch').version : '1.0.0';
}
