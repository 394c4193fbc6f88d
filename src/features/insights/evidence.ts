import { ensure } from '../../base/ensure.js';
import { calleeOf } from '../../nodes/node-type.js';
import type { Tally } from './count-steps.js';
import { type Node, type Versions, currentNodes, worksAlike } from './versions.js';

type Count = Exclude<keyof Tally, 'programId' | 'nodeId' | 'commonestError'>;

/** What a node of the current version did, in the versions in which it is as it is now. */
export interface Evidence {
  node: Node;
  count: (of: Count) => number;
  commonestError: string | null;
  /** Its parts of what all nodes of those versions took, from 0 to 1. */
  shareOfWork: number;
  shareOfCost: number;
}

/** Whether a step of it may hand its work to a child run. */
export function isCaller({ spec }: Node): boolean {
  return spec.type === 'subgraph' || calleeOf(spec) !== undefined;
}

/** A loop's time is that of its body's nodes. Nobody waits for a node in the background, and no work is a wait. */
function takesTime(node: Node | undefined): boolean {
  if (!node || node.body || node.background) return false;
  return node.spec.effect !== 'wait' || isCaller(node);
}

export function gatherEvidence(versions: Versions, tallies: Tally[]): Evidence[] {
  const byNode = new Map<string, { tally: Tally; node: Node }[]>();
  const wholes = new Map<string, { workMs: number; costUsd: number }>();
  for (const row of tallies) {
    const node = versions.programs.get(row.programId)?.nodes.get(row.nodeId);
    if (!node) continue;
    const tally = takesTime(node) ? row : { ...row, workMs: 0, slowRuns: 0 };
    const { workMs = 0, costUsd = 0 } = wholes.get(row.programId) ?? {};
    wholes.set(row.programId, { workMs: workMs + tally.workMs, costUsd: costUsd + tally.costUsd });
    ensure(byNode, node.id, () => []).push({ tally, node });
  }

  return currentNodes(versions).map((node) => {
    const own = (byNode.get(node.id) ?? []).filter((other) => worksAlike(node, other.node)).map(({ tally }) => tally);
    const count = (of: Count) => own.reduce((sum, tally) => sum + tally[of], 0);
    const share = (of: 'workMs' | 'costUsd') =>
      count(of) / own.reduce((sum, { programId }) => sum + (wholes.get(programId)?.[of] ?? 0), 0) || 0;
    const commonestError = own.toSorted((a, b) => b.failedRuns - a.failedRuns)[0]?.commonestError ?? null;
    return { node, count, commonestError, shareOfWork: share('workMs'), shareOfCost: share('costUsd') };
  });
}
