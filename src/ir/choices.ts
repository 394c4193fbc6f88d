import { type JsonObject, isJsonObject } from '../base/json.js';
import { hasNext } from './document.js';
import type { GraphNode } from './workflow.js';

/** The exits that a step chooses between. None for a node that can only go on to `next`. */
export function choicesOf({ spec, exits }: Pick<GraphNode, 'spec' | 'exits'>): string[] {
  const others = [...exits.keys()].filter((exit) => exit !== 'next');
  return others.length > 0 && hasNext(spec) ? ['next', ...others] : others;
}

/** For an exit such as `branches/0/next`: the item that holds it, and its test or name, which says when it is taken. */
export function holderOf({ config }: Pick<GraphNode, 'config'>, exit: string) {
  const [, list = '', index, key = ''] = /^([^/]+)\/(\d+)\/([^/]+)$/.exec(exit) ?? [];
  const items = ({ ...config } as JsonObject)[list];
  const item = Array.isArray(items) ? items[Number(index)] : undefined;
  if (!isJsonObject(item)) return undefined;
  return { list, item, key, label: [item.when, item.name].find((text) => typeof text === 'string') ?? null };
}
