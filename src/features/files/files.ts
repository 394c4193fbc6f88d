import { may, reach } from '../../access/ability.js';
import { fileIdsIn } from '../../base/file-value.js';
import type { File, Transaction } from '../../db/database.js';
import { holdFiles, selectFiles } from '../../db/file-rows.js';
import { notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { assignedTo, openApprovals, selectRequests } from '../open-approvals.js';

/**
 * Those of the files that the actor may download, and so also pass on: its own uploads, the files of runs that it may
 * read, and those shown in an open approval that is assigned to it.
 */
export async function selectUsableFiles(ctx: RequestContext, tx: Transaction, ids: string[]): Promise<File[]> {
  const { actor } = ctx;
  await holdFiles(tx, ids);
  const ofRuns = may(actor, 'read', 'Run') ? [{ uses: { some: { run: reach(actor, 'read', 'Run') } } }] : [];
  const files = await selectFiles(tx, ids, { OR: [{ uploadedBy: actor.id }, ...ofRuns] });
  const found = new Set(files.map(({ id }) => id));
  const rest = ids.filter((id) => !found.has(id));
  return rest.length > 0 && may(actor, 'decide', 'Approval')
    ? [...files, ...(await selectShownFiles(ctx, tx, rest))]
    : files;
}

export async function requireFile(ctx: RequestContext, tx: Transaction, id: string, path: string): Promise<File> {
  return (await selectUsableFiles(ctx, tx, [id]))[0] ?? notFound('file', path);
}

/** An approval can show any made-up value, so it counts only for a file that its run uses. */
async function selectShownFiles(ctx: RequestContext, tx: Transaction, ids: string[]): Promise<File[]> {
  const shown: File[] = [];
  for (const file of await selectFiles(tx, ids, {})) {
    const runIds = (await tx.fileUse.findMany({ where: { fileId: file.id } })).map(({ runId }) => runId);
    const ofRuns = { run: { OR: [{ id: { in: runIds } }, { rootId: { in: runIds } }] } };
    const approvals = await tx.wait.findMany({
      where: { ...ofRuns, approval: { AND: [openApprovals(ctx), assignedTo(ctx.actor)] } },
    });
    if (approvals.length > 0 && fileIdsIn(await selectRequests(tx, approvals)).has(file.id)) shown.push(file);
  }
  return shown;
}
