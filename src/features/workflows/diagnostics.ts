import { authorize } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import type { Transaction } from '../../db/database.js';
import { checkWorkflow, referencesOf } from '../../ir/check.js';
import type { Diagnostic } from '../../ir/diagnostic.js';
import { requireJson } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';
import { requireWorkspace } from '../workspaces/workspaces.js';

/** A draft whose errors keep it from being published or run. The message tells the first of them. */
export class DraftInvalid extends UserError {
  constructor(readonly diagnostics: Diagnostic[]) {
    const [first, ...others] = diagnostics.filter(({ severity }) => severity === 'ERROR');
    const count = others.length === 0 ? 'an error' : `${others.length + 1} errors`;
    super('DRAFT_INVALID', `The draft has ${count}. ${first?.code} at "${first?.path}": ${first?.message}`);
  }
}

/** What an IR must meet even to be stored as a draft. */
export function requireIrWithinLimits({ limits }: RequestContext, ir: Json): void {
  requireJson(ir, 'ir', { ...limits, valueBytes: limits.irBytes });
  if (isJsonObject(ir) && Array.isArray(ir.nodes) && ir.nodes.length > limits.irNodes) {
    throw new UserError('LIMIT_EXCEEDED', `\`ir\` has more than the limit of ${limits.irNodes} nodes.`, 'ir.nodes');
  }
}

function loadCatalogue({ capabilities, language }: RequestContext, tx: Transaction, irs: Json[]) {
  return capabilities.loadCatalogue(
    tx,
    irs.flatMap((ir) => referencesOf(ir, language)),
  );
}

export async function diagnose(
  ctx: RequestContext,
  tx: Transaction,
  ir: Json,
  mocked?: ReadonlySet<string>,
): Promise<Diagnostic[]> {
  return checkWorkflow(ir, ctx.language, { catalogue: await loadCatalogue(ctx, tx, [ir]), mocked });
}

export const loadDiagnostics = defineLoader<Json, Diagnostic[]>(async (ctx, tx, irs) => {
  const catalogue = await loadCatalogue(ctx, tx, irs);
  return irs.map((ir) => checkWorkflow(ir, ctx.language, { catalogue }));
});

export function checkIr(ctx: RequestContext, input: { workspaceId: string; ir: Json }): Promise<Diagnostic[]> {
  authorize(ctx.actor, 'read', 'Workflow');
  return ctx.transaction(async (tx) => {
    const workspace = await requireWorkspace(ctx, tx, input.workspaceId);
    authorize(ctx.actor, 'read', 'Workflow', { workspaceId: workspace.id });
    requireIrWithinLimits(ctx, input.ir);
    return diagnose(ctx, tx, input.ir);
  });
}
