import type { NodeCounts } from './count-steps.js';
import type { Versions } from './versions.js';

export interface NodeInsight extends Omit<NodeCounts, 'times' | 'unpriced'> {
  nodeType: string;
  current: boolean;
  p50Ms: number | null;
  p95Ms: number | null;
  failureRate: number | null;
  retryRate: number | null;
  costUsd: number | null;
}

const NO_STEPS = { steps: 0, failed: 0, retried: 0, misfits: 0, knownCostUsd: 0, unpriced: 0, times: [] };

export function rate(count: number, of: number): number | null {
  return of === 0 ? null : count / of;
}

/** Every node of the current version, and then those of other versions that have run. */
export function describeNodes({ programs, currentId }: Versions, rows: NodeCounts[]): NodeInsight[] {
  const counted = new Map(rows.map((row) => [row.nodeId, row]));
  const insights = new Map<string, NodeInsight>();
  for (const [programId, { nodes }] of programs) {
    const current = programId === currentId;
    for (const [nodeId, { spec }] of nodes) {
      if (insights.has(nodeId) || !(current || counted.has(nodeId))) continue;
      const { times, unpriced, ...counts } = counted.get(nodeId) ?? NO_STEPS;
      insights.set(nodeId, {
        ...counts,
        nodeId,
        nodeType: spec.type,
        current,
        p50Ms: times[0] ?? null,
        p95Ms: times[1] ?? null,
        failureRate: rate(counts.failed, counts.steps),
        retryRate: rate(counts.retried, counts.steps),
        costUsd: unpriced > 0 ? null : counts.knownCostUsd,
      });
    }
  }
  return [...insights.values()];
}
