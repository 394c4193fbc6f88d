import { ensure } from '../../base/ensure.js';
import { UserError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { Transaction } from '../../db/database.js';
import type { Bench } from '../../engine/cases/run-case.js';
import type { LoadedProgram } from '../../engine/programs.js';
import { childNamedBy, compileChecked } from '../../engine/rehearsal/compile.js';
import type { RequestContext } from '../context.js';
import { defineTenantQueue } from '../tenant-queue.js';
import { requireValidDraft } from '../workflows/diagnostics.js';
import type { Workflow } from '../workflows/workflows.js';

const enqueue = defineTenantQueue();

export function onBench<Result>(
  ctx: RequestContext,
  program: LoadedProgram,
  work: (bench: Bench<LoadedProgram>) => Promise<Result>,
): Promise<Result> {
  const tenantId = required(ctx.actor.tenantId);
  const children = new Map<string, Promise<LoadedProgram>>();
  const bench: Bench<LoadedProgram> = {
    program,
    sandbox: ctx.capabilities.portsFor(tenantId).sandbox,
    now: ctx.clock.now(),
    loadChild(parent, node) {
      const { key, version } = childNamedBy(node);
      const id = parent.children.find((link) => link.key === key && link.version === version)?.programId;
      return id === undefined ? undefined : ensure(children, id, () => ctx.transaction((tx) => loadWhole(ctx, tx, id)));
    },
  };
  return enqueue(ctx, () => work(bench));
}

export async function loadWhole({ engine }: RequestContext, tx: Transaction, id: string): Promise<LoadedProgram> {
  const program = await engine.programs.load(tx, id);
  if (program.lacks.length === 0) return program;
  throw new UserError(
    'IR_INVALID',
    `"${program.workflow.id}" needs ${program.lacks.join(' and ')}, which this server lacks.`,
  );
}

/** With its children as they are now. */
export async function compileDraft(
  ctx: RequestContext,
  tx: Transaction,
  workflow: Workflow,
  draft: { ir: Json; mocked?: ReadonlySet<string> },
): Promise<LoadedProgram> {
  const { children } = await requireValidDraft(ctx, tx, workflow, draft);
  return { ...compileChecked(draft.ir, ctx.language), ir: draft.ir, children, lacks: [] };
}
