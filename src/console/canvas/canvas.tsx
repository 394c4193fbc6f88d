import type { JsonObject } from '../api/json.js';
import type { Finding } from '../ir/finding.js';
import type { Lights } from './lights.js';

interface Props {
  ir: JsonObject;
  findings?: Finding[];
  /** What a run has done, shown on the nodes and edges. */
  lights?: Lights;
  /** A change of it from outside also brings the node into view. */
  selectedId: string | null;
  onSelect(this: void, nodeId: string | null): void;
  /** Without it, nothing can be edited and there is no palette. */
  onChange?(this: void, ir: JsonObject): void;
}

export function Canvas(_: Props) {
  return null; // UNBUILT
}
