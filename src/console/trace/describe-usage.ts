import { formatCost, formatCount } from '../ui/format.js';

export function describeUsage(usage: { inputTokens: number; outputTokens: number; costUsd: number | null }): string {
  if (usage.inputTokens + usage.outputTokens === 0 && usage.costUsd === 0) return 'No tokens';
  const cost = usage.costUsd === null ? 'price unknown' : formatCost(usage.costUsd);
  return `${formatCount(usage.inputTokens)} tokens in, ${formatCount(usage.outputTokens)} out · ${cost}`;
}
