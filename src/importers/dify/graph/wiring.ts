import { type Json, type JsonObject, isJsonObject } from '../../../base/json.js';
import type { IrNode } from '../step.js';

const EXITS = ['next', 'defaultNext', 'errorNext'];
const BRANCH_LISTS = ['branches', 'intents'];
const WITHOUT_NEXT = ['end', 'condition', 'intent'];

/** A target that is a node of the canvas, whose first node in the IR is not known yet. No id holds a NUL. */
export function towards(blockId: string): string {
  return `\0${blockId}`;
}

export function chain(nodes: IrNode[], next: () => string[]): IrNode[] {
  return nodes.map((node, index) => {
    const following = nodes[index + 1];
    return WITHOUT_NEXT.includes(node.type) || node.next
      ? node
      : { ...node, next: following ? [following.id] : next() };
  });
}

/** Settles the targets. Dify runs a node once every path to it is decided and one has arrived, which is `any`. */
export function wire(nodes: IrNode[], entries: ReadonlyMap<string, string>): JsonObject[] {
  const sources = new Map<string, Set<string>>();

  function withTargets(holder: Record<string, Json | undefined>, from: string): JsonObject {
    const members = Object.entries(holder).flatMap(([key, value]): [string, Json][] => {
      if (value === undefined) return [];
      if (!Array.isArray(value)) {
        const isEmptyMapping = key.endsWith('Mapping') && isJsonObject(value) && Object.keys(value).length === 0;
        return isEmptyMapping ? [] : [[key, value]];
      }
      if (BRANCH_LISTS.includes(key)) return [[key, value.filter(isJsonObject).map((item) => withTargets(item, from))]];
      if (!EXITS.includes(key)) return [[key, value]];
      const ids = [...new Set((value as string[]).map((target) => entries.get(target) ?? target))];
      for (const id of ids) sources.set(id, (sources.get(id) ?? new Set<string>()).add(from));
      return [[key, ids.length === 1 ? ids.join() : ids]];
    });
    return Object.fromEntries(members);
  }

  return nodes
    .map((node) => ({ id: node.id, wired: withTargets(node, node.id) }))
    .map(({ id, wired }) => ((sources.get(id)?.size ?? 0) > 1 ? { ...wired, join: wired.join ?? 'any' } : wired));
}
