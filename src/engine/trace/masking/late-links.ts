import type { Transaction } from '../../../db/database.js';
import { calleeOf } from '../../../nodes/node-type.js';
import type { LoadedProgram } from '../../programs.js';

/** A node has run this child. Which program a callee stands for is known only from the runs. */
export interface LateLink {
  rootId: string;
  parentProgramId: string;
  nodeId: string;
  programId: string;
}

export function hasCallees({ nodes }: LoadedProgram): boolean {
  return [...nodes.values()].some(({ spec }) => calleeOf(spec));
}

/** Each once, in a fixed order. */
export async function selectLateLinks(tx: Transaction, rootIds: string[]): Promise<LateLink[]> {
  if (rootIds.length === 0) return [];
  return tx.$queryRaw`
    WITH RECURSIVE family AS (
      SELECT id AS root, id, program_id, parent_id, parent_step, NULL::text AS parent_program_id
      FROM runs WHERE id = ANY(${rootIds}::text[])
      UNION ALL
      SELECT root, runs.id, runs.program_id, runs.parent_id, runs.parent_step, family.program_id
      FROM family JOIN runs ON runs.parent_id = family.id
    )
    SELECT DISTINCT root AS "rootId", parent_program_id AS "parentProgramId", node_id AS "nodeId", program_id AS "programId"
    FROM family JOIN steps ON steps.run_id = family.parent_id AND steps.number = family.parent_step
    ORDER BY 1, 2, 3, 4`;
}
