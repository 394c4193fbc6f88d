import { authorize } from '../../../access/ability.js';
import { AccessError } from '../../../access/actor.js';
import { UserError } from '../../../base/errors.js';
import type { Transaction } from '../../../db/database.js';
import type { RequestContext } from '../../context.js';
import { requireWorkspace } from '../../workspaces/workspaces.js';
import { type Choices, type Imported, applyImport } from './apply.js';
import { type NameMapping, mapNames } from './map-names.js';
import { readContents } from './read-contents.js';
import { ImportRefused, type Report } from './report.js';

interface ImportInput extends Choices {
  workspaceId: string;
  text: string;
  names?: NameMapping[] | null;
}

class Previewed extends Error {
  constructor(readonly report: Report) {
    super('A preview is never committed');
  }
}

/** All or nothing. It never changes a version, or what is live, of a workflow that exists. */
export async function importWorkflow(ctx: RequestContext, input: ImportInput): Promise<Imported> {
  const apply = await prepare(ctx, input);
  return ctx.transaction(async (tx) => {
    const imported = await apply(tx);
    const [obstacle] = imported.report.obstacles;
    if (!obstacle) return imported;
    if (obstacle.code === 'FORBIDDEN') throw new AccessError('FORBIDDEN', obstacle.message);
    throw new ImportRefused(imported.report);
  });
}

/** Is the import itself, rolled back, so the two cannot disagree. */
export async function previewImport(ctx: RequestContext, input: ImportInput): Promise<Report> {
  const apply = await prepare(ctx, input);
  try {
    return await ctx.transaction(async (tx) => {
      throw new Previewed((await apply(tx)).report);
    });
  } catch (error) {
    if (error instanceof Previewed) return error.report;
    throw error;
  }
}

/** Reading takes time, so it comes after authorising and before the transaction that writes. */
async function prepare(ctx: RequestContext, input: ImportInput): Promise<(tx: Transaction) => Promise<Imported>> {
  authorize(ctx.actor, 'create', 'Workflow');
  const { id: workspaceId, tenantId } = await ctx.transaction((tx) => requireWorkspace(ctx, tx, input.workspaceId));
  authorize(ctx.actor, 'create', 'Workflow', { workspaceId });

  const contents = await mapNames(ctx, readText(ctx, input.text), input.names ?? []);
  return async (tx) => {
    await requireWorkspace(ctx, tx, workspaceId);
    return applyImport(ctx, tx, { tenantId, workspaceId }, contents, input);
  };
}

function readText(ctx: RequestContext, text: string) {
  try {
    return readContents(ctx, text);
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.code, error.message, 'text') : error;
  }
}
