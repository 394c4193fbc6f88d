import type { Json } from '../../base/json.js';
import { required } from '../../base/required.js';
import { type Program, compileProgram } from '../../compiler/program.js';
import { planWorkflow } from '../../ir/graph/plan.js';
import type { Language } from '../../ir/node-spec.js';
import { parseWorkflow } from '../../ir/parse.js';
import type { NodeType } from '../../nodes/node-type.js';

/** The program of a checked IR, which is stored nowhere. */
export function compileChecked(ir: Json, language: Language<NodeType>): Program {
  const workflow = required(parseWorkflow(ir, language).workflow);
  return compileProgram(workflow, planWorkflow(workflow), language);
}

/** The child that a `subgraph` node names. Without a version, it is the one that was live when its parent was linked. */
export function childNamedBy({ config }: { config: object }): { key: string; version: string | null } {
  const { workflow, version = null } = config as { workflow: string; version?: string };
  return { key: workflow, version };
}
