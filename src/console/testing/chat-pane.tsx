import type { JsonObject } from '../api/json.js';

interface Props {
  workflowId: string;
  /** The draft to run. Without it, the live version runs. */
  draft?: JsonObject;
  /** Saves the draft. False if that failed, and nothing must start. */
  beforeStart?(this: void): Promise<boolean>;
  onStarted(this: void, runId: string): void;
}

export function ChatPane(_: Props) {
  return null; // UNBUILT
}
