import { StepError, UserError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { Transaction } from '../../db/database.js';
import { calleeOf } from '../../nodes/node-type.js';
import { resultKeysOf } from '../mocks.js';
import type { LoadedProgram } from '../programs.js';
import { asksPerson, linkOf } from '../recordings/nodes.js';
import type { EngineServices } from '../services.js';
import { MASK } from '../trace/masking/mask.js';

/** Refuses an edit that the step could not have given. */
export function requireFittingEdit(node: PlannedNode, output: Json): void {
  const refuse = (message: string) => new UserError('INPUT_INVALID', message, 'output');
  if (!node.spec.result)
    throw refuse(`Step "${node.id}" has no result to edit. Edit the step that it takes its data from.`);
  const keys = resultKeysOf(node);
  const isShaped = typeof output === 'object' && !Array.isArray(output);
  if (keys.length > 0 && !(isShaped && Object.keys(output ?? {}).every((key) => keys.includes(key)))) {
    throw refuse(
      `\`output\` must be shaped like the result of "${node.id}": an object with any of ${keys.join(', ')}.`,
    );
  }
  if (JSON.stringify(output).includes(MASK)) {
    throw refuse(`\`output\` holds ${MASK}, which is what a trace shows in place of a value. Give the value itself.`);
  }
}

/** Whether a step of this node may ask a person: itself, in its body, or in any workflow that it runs. */
export async function mayAskPerson(
  services: EngineServices,
  tx: Transaction,
  tenantId: string,
  start: { program: LoadedProgram; node: PlannedNode; ranProgramId?: string },
): Promise<boolean> {
  const seen = new Set<string>();
  const nodes = [{ program: start.program, node: start.node }];

  async function add(programIds: string[]): Promise<void> {
    const unseen = programIds.filter((id) => !seen.has(id));
    for (const [id, program] of await services.programs.loadAll(tx, unseen)) {
      seen.add(id);
      for (const node of program.graphs[0]?.nodes ?? []) nodes.push({ program, node });
    }
  }

  if (start.ranProgramId) await add([start.ranProgramId]);
  for (const { program, node } of nodes) {
    if (asksPerson(node)) return true;
    for (const inner of node.body?.nodes ?? []) nodes.push({ program, node: inner });
    const link = linkOf(program, node);
    await add(link ? [link.programId] : await selectCalleePrograms(services, tx, tenantId, node));
  }
  return false;
}

/** The versions that an agent's workflow may be run at now. */
async function selectCalleePrograms(services: EngineServices, tx: Transaction, tenantId: string, node: PlannedNode) {
  const name = calleeOf(node.spec)?.name(node.config);
  try {
    const { workflowId } = name === undefined ? {} : await services.findCallee(tx, tenantId, name);
    const workflow =
      workflowId && (await tx.workflow.findUnique({ where: { id: workflowId }, omit: { draftIr: true } }));
    if (!workflow) return [];
    const ids = [workflow.liveVersionId, workflow.canaryVersionId].filter((id) => id !== null);
    return (await tx.version.findMany({ where: { id: { in: ids } } })).map(({ programId }) => programId);
  } catch (error) {
    if (error instanceof StepError) return [];
    throw error;
  }
}
