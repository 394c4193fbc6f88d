import { authorize, may, reach } from '../../access/ability.js';
import { tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import { Prisma, type Transaction, type Workspace } from '../../db/database.js';
import { matching, notFound, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

export type { Workspace };

export async function createWorkspace(ctx: RequestContext, { name }: { name: string }): Promise<Workspace> {
  authorize(ctx.actor, 'create', 'Workspace');
  requireName(name, 'name');
  const data = { id: newId('wsp'), tenantId: tenantIdOf(ctx.actor), name, createdAt: ctx.clock.now() };

  return ctx.transaction(async (tx) => {
    const [workspace] = await tx.workspace.createManyAndReturn({ data, skipDuplicates: true });
    if (!workspace) throw nameTaken(name);
    await recordAudit(ctx, tx, 'workspace.created', workspace, { name });
    return workspace;
  });
}

export async function renameWorkspace(
  ctx: RequestContext,
  { workspaceId, name }: { workspaceId: string; name: string },
): Promise<Workspace> {
  authorize(ctx.actor, 'rename', 'Workspace');
  requireName(name, 'name');
  return ctx.transaction(async (tx) => {
    const workspace = await requireWorkspace(ctx, tx, workspaceId);
    await recordAudit(ctx, tx, 'workspace.renamed', workspace, { from: workspace.name, to: name });
    return tx.workspace.update({ where: { id: workspace.id }, data: { name } }).catch((error: unknown) => {
      throw error instanceof Prisma.PrismaClientKnownRequestError && error.code === 'P2002' ? nameTaken(name) : error;
    });
  });
}

function nameTaken(name: string): UserError {
  return new UserError('ALREADY_EXISTS', `There is already a workspace "${name}".`, 'name');
}

export function selectWorkspace(ctx: RequestContext, tx: Transaction, id: string): Promise<Workspace | null> {
  return tx.workspace.findFirst({ where: { id: matching(id), AND: reach(ctx.actor, 'see', 'Workspace') } });
}

export async function findWorkspace(ctx: RequestContext, id: string): Promise<Workspace | null> {
  return may(ctx.actor, 'see', 'Workspace') ? ctx.transaction((tx) => selectWorkspace(ctx, tx, id)) : null;
}

/** One that is being deleted can be seen, and no more. */
export async function requireWorkspace(ctx: RequestContext, tx: Transaction, id: string): Promise<Workspace> {
  const workspace = await selectWorkspace(ctx, tx, id);
  return workspace && !workspace.deletedAt ? workspace : notFound('workspace', 'workspaceId');
}

export function listWorkspaces(ctx: RequestContext, page: PageRequest): Promise<Page<Workspace>> {
  return newestFirst(ctx, page, [reach(ctx.actor, 'see', 'Workspace')], (tx, query) => tx.workspace.findMany(query));
}
