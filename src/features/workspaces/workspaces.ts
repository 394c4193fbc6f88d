import { authorize, may, reach } from '../../access/ability.js';
import { tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Transaction, Workspace } from '../../db/database.js';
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
    if (!workspace) throw new UserError('ALREADY_EXISTS', `There is already a workspace "${name}".`, 'name');
    await recordAudit(ctx, tx, 'workspace.created', workspace, { name });
    return workspace;
  });
}

function selectWorkspace(ctx: RequestContext, tx: Transaction, id: string): Promise<Workspace | null> {
  return tx.workspace.findFirst({ where: { id: matching(id), AND: reach(ctx.actor, 'see', 'Workspace') } });
}

export async function findWorkspace(ctx: RequestContext, id: string): Promise<Workspace | null> {
  return may(ctx.actor, 'see', 'Workspace') ? ctx.transaction((tx) => selectWorkspace(ctx, tx, id)) : null;
}

export async function requireWorkspace(ctx: RequestContext, tx: Transaction, id: string): Promise<Workspace> {
  return (await selectWorkspace(ctx, tx, id)) ?? notFound('workspace', 'workspaceId');
}

export function listWorkspaces(ctx: RequestContext, page: PageRequest): Promise<Page<Workspace>> {
  return newestFirst(ctx, page, [reach(ctx.actor, 'see', 'Workspace')], (tx, query) => tx.workspace.findMany(query));
}
