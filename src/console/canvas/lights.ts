/** What a run has done at one node. The object stays the same until that changes. */
export interface Light {
  /** Of its latest step. */
  status: 'RUNNING' | 'WAITING' | 'COMPLETED' | 'FAILED' | 'SKIPPED' | 'TERMINATED';
  /** How many steps it has had. */
  steps: number;
  /** Those that its steps have left by, as in `Step.exit`. */
  exits: string[];
  durationMs?: number;
  /** The end of what it has streamed. */
  text?: string;
}

/** By node id. A node that the run has not reached has none. */
export type Lights = ReadonlyMap<string, Light>;
