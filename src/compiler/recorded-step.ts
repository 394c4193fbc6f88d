/** What `playback.ts` asks of its host about an earlier run. A *turn* is a step's place in that run's order. */
import type { Json, JsonObject } from '../base/json.js';
import type { WaitRequest } from '../nodes/node-type.js';
import type { Failure } from './failure.js';
import type { PlannedNode } from './program.js';

/** The turn after all that is on record. */
export const LATER = 1e15;
/** The turn that comes once nothing else in the run can go on. */
export const LAST = 2e15;

export interface Moment {
  now: Date;
  /** What differs from the host's. */
  sys?: JsonObject;
}

/** A step, or a loop around it with the attempt and the pass that hold it. */
export type Leg = { nodeId: string; visit: number; attempt?: number; pass?: number };

/** Finds the recording of a step, by the key of a step's place. */
export type RecordingLookup = (key: string) => RecordedStep | undefined;

export interface RecordedStep {
  /** The turn at which it began. */
  turn: number;
  began?: Moment;
  ended?: Moment;
  attempts: number;
  /** A result that someone gave in its place. */
  edit?: Json;
  judge(asked: { node: PlannedNode; attempt: number; input: Json; request?: WaitRequest }): Verdict;
  /** The result to go on with, given that of the child which it entered. */
  amend(result: Json): Json;
}

/** What becomes of a step, and at which turn. Without one, at once. */
export type Verdict = { turn?: number } & (
  | { to: 'run'; leads?: boolean }
  | { to: 'enter'; scope: number; leads: boolean }
  | { to: 'reuse'; answer: { result: Json } | { failure: Failure } | 'overdue' }
  | { to: 'timeOut' }
  | { to: 'refuse'; failure: Failure }
);

/** Ranks and numbers shift when a workflow is edited, and none of these do. */
export function keyOfPlace(place: readonly Leg[]): string {
  return JSON.stringify(place.map(({ nodeId, visit, attempt, pass }) => [nodeId, visit, attempt, pass]));
}
