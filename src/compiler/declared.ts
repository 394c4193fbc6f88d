import type { Conclusion } from '../nodes/node-type.js';
import type { PlannedNode } from './program.js';

/** The checks and the routes know only the exits and writes that a node's config shows, so a step may have no others. */
export function requireDeclared({ spec, exits, writes }: PlannedNode, conclusion: Conclusion): void {
  const { exit = 'next', reset = [] } = conclusion;
  if (!exits.has(exit) && (exit !== 'next' || spec.flow === 'choose')) {
    throw new Error(`It left by \`${exit}\`, which is not one of its exits.`);
  }
  const changed = [...reset, ...Object.keys(conclusion.writes ?? {})];
  if (changed.length === 0) return;
  const declared = new Set(writes.map(({ field }) => field));
  const stray = changed.find((field) => !declared.has(field));
  if (stray !== undefined) throw new Error(`It wrote \`${stray}\`, which its config does not name.`);
}
