import type { JsonObject } from '../api/json.js';
import type { NodeTypes } from './node-types.js';

/** Changes a node's id, and every exit, edge, wait and place in the layout that names it. */
export function renameNode(ir: JsonObject, _types: NodeTypes, _from: string, _to: string): JsonObject {
  return ir; // UNBUILT
}
