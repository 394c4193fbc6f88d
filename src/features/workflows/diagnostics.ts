import { authorize } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import { lockNames, recordUses } from '../../capabilities/registry/users.js';
import type { Transaction } from '../../db/database.js';
import type { ChildLink } from '../../engine/programs.js';
import { type Catalogue, checkWorkflow, referencesOf } from '../../ir/check.js';
import { type Diagnostic, hasErrors } from '../../ir/diagnostic.js';
import { requireJson } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';
import { selectOptIns } from '../tenants/settings.js';
import { requireWorkspace } from '../workspaces/workspaces.js';
import { type Children, findChildren } from './children.js';
import type { Workflow } from './workflows.js';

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
  requireJson(ir, 'ir', limits, 'irBytes');
  if (isJsonObject(ir) && Array.isArray(ir.nodes) && ir.nodes.length > limits.irNodes) {
    throw new UserError(
      'LIMIT_EXCEEDED',
      `\`ir\` has more than the limit of ${limits.irNodes} nodes (WEFT_LIMIT_IR_NODES).`,
      'ir.nodes',
    );
  }
}

/** An IR, and where it lives. */
interface Subject {
  ir: Json;
  workspaceId: string;
  key?: string;
  /** The ids of the nodes whose capabilities need not exist. */
  mocked?: ReadonlySet<string>;
}

type Candidate = Pick<Subject, 'ir' | 'mocked'> & { standsFor?: ReadonlyMap<string, string> };

interface Checked {
  diagnostics: Diagnostic[];
  children: ChildLink[];
}

async function checkAll(
  ctx: RequestContext,
  tx: Transaction,
  subjects: Subject[],
  standsFor?: ReadonlyMap<string, string>,
): Promise<Checked[]> {
  const named = subjects.map((subject) => ({ ...subject, references: referencesOf(subject.ir, ctx.language) }));
  const capabilities = await ctx.capabilities.loadCatalogue(
    tx,
    named.flatMap(({ references }) => references),
  );
  const optIns = await selectOptIns(ctx, tx);
  const workspaces = new Map<string, Children>();
  for (const workspaceId of new Set(named.map((subject) => subject.workspaceId))) {
    const references = named.flatMap((subject) => (subject.workspaceId === workspaceId ? subject.references : []));
    workspaces.set(workspaceId, await findChildren(ctx, tx, workspaceId, references, standsFor));
  }

  return subjects.map(({ ir, workspaceId, key, mocked }) => {
    const children = required(workspaces.get(workspaceId));
    const sourceOf = (kind: string): Catalogue => (kind === 'workflow' ? children : capabilities);
    const catalogue: Catalogue = {
      find: (kind, name, version) => sourceOf(kind).find(kind, name, version),
      names: (kind) => sourceOf(kind).names(kind),
    };
    return {
      diagnostics: checkWorkflow(ir, ctx.language, { catalogue, optIns, mocked, key }),
      children: children.links,
    };
  });
}

export async function requireValidDraft(
  ctx: RequestContext,
  tx: Transaction,
  { workspaceId, key }: Workflow,
  { ir, mocked, standsFor }: Candidate,
): Promise<Checked> {
  const checked = required((await checkAll(ctx, tx, [{ ir, workspaceId, key, mocked }], standsFor))[0]);
  if (hasErrors(checked.diagnostics)) throw new DraftInvalid(checked.diagnostics);
  return checked;
}

/** Checks a workflow's draft and, if it has no errors, stores it as a program with its children as they are now. */
export async function freezeDraft(
  ctx: RequestContext,
  tx: Transaction,
  workflow: Workflow,
  { ir, mocked, standsFor }: Candidate,
): Promise<{ programId: string; diagnostics: Diagnostic[] }> {
  const { tenantId } = workflow;
  const references = referencesOf(ir, ctx.language).filter(({ kind }) => kind !== 'workflow');
  await lockNames(tx, references, 'use');
  const { diagnostics, children } = await requireValidDraft(ctx, tx, workflow, { ir, mocked, standsFor });

  const programId = await ctx.engine.programs.store(tx, tenantId, ir, children);
  await recordUses(
    tx,
    { tenantId, programId },
    references,
    children.map((child) => child.programId),
  );
  return { programId, diagnostics };
}

export async function selectDiagnostics(ctx: RequestContext, tx: Transaction, subject: Subject): Promise<Diagnostic[]> {
  return required((await checkAll(ctx, tx, [subject]))[0]).diagnostics;
}

export const loadDiagnostics = defineLoader<Subject, Diagnostic[]>(async (ctx, tx, subjects) =>
  (await checkAll(ctx, tx, subjects)).map(({ diagnostics }) => diagnostics),
);

export function checkIr(ctx: RequestContext, input: { workspaceId: string; ir: Json }): Promise<Diagnostic[]> {
  authorize(ctx.actor, 'read', 'Workflow');
  return ctx.transaction(async (tx) => {
    const workspace = await requireWorkspace(ctx, tx, input.workspaceId);
    authorize(ctx.actor, 'read', 'Workflow', { workspaceId: workspace.id });
    requireIrWithinLimits(ctx, input.ir);
    return selectDiagnostics(ctx, tx, input);
  });
}
