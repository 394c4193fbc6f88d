import type { Json, JsonObject } from '../../base/json.js';

interface CodeOptions {
  signal: AbortSignal;
  /** The node's own, which can only shorten the deployment's limit. Waiting for a thread counts towards neither. */
  timeoutMs?: number;
  /** Given what the code logged before it failed, if it logged anything. */
  onLastLogs(this: void, logs: string[]): void;
}

export interface Sandbox {
  /** Runs the body of a function of `input`, if the tenant allows code at this moment. */
  run(source: string, input: JsonObject, options: CodeOptions): Promise<{ result: Json; logs: string[] }>;
}

/** The same refusal at publishing and in a run. */
export const codeDisabled = {
  code: 'CODE_DISABLED',
  message: 'Code nodes are turned off for this tenant.',
  hint: "Ask the tenant's admin to set `codeNodesEnabled`, or use an `assign` with an expression.",
};
