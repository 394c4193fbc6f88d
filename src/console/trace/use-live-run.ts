import type { Lights } from '../canvas/lights.js';

export interface LiveRun {
  id: string;
  lights: Lights;
}

/** Follows a run. Undefined without an id. */
export function useLiveRun(_runId: string | null): LiveRun | undefined {
  return undefined; // UNBUILT
}
