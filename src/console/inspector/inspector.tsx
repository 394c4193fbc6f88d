import type { JsonObject } from '../api/json.js';
import type { Finding } from '../ir/finding.js';

interface Props {
  ir: JsonObject;
  /** Null for the workflow itself: its name, state schema and limits. */
  nodeId: string | null;
  findings: Finding[];
  onSelect(this: void, nodeId: string | null): void;
  /** Without it, nothing can be edited. Changes in a row with the same `control` are one step to undo. */
  onChange?(this: void, ir: JsonObject, control?: string): void;
}

export function Inspector(_: Props) {
  return null; // UNBUILT
}
