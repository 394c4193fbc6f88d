import type { LiveRun } from './use-live-run.js';

interface Props {
  run: LiveRun;
  selectedNodeId: string | null;
  onSelectNode(this: void, nodeId: string | null): void;
  /** A run that was made from this one, by running again from a step. */
  onOpenRun(this: void, runId: string): void;
  /** Saves the draft before it is run again. False if that failed. */
  beforeStart?(this: void): Promise<boolean>;
}

export function TracePanel(_: Props) {
  return null; // UNBUILT
}
