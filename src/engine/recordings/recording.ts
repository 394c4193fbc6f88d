import type { Json } from '../../base/json.js';
import type { StepOutcome } from '../../compiler/host.js';
import type { Leg } from '../../compiler/recorded-step.js';
import type { Run, StepStatus } from '../../db/database.js';

/** With the round of each cycle around the step, by the id of its head, outermost first. */
export type Place = (Leg & { rounds: [string, number][] })[];

type Target = Pick<Run, 'workflowId' | 'versionId' | 'programId'>;

/** What is known of a step of an earlier run, apart from its values. It is a stored format. */
export type Facts = {
  place: Place;
  status: StepStatus;
  exit: string | null;
  errorCode: string | null;
  attempts: number;
  /** Of what in its node bears on its result. */
  signature: string;
  /** What it saw of `sys` and of the clock. A time is null where the step is to see the present. */
  sys: { runId: string; userId: string };
  beganAt: number | null;
  endedAt: number | null;
  /** Its turns in the order of its run. */
  began: number;
  retried: number[];
  ended: number;
  /** It recorded parts, such as a model's tool calls. */
  hasParts: boolean;
  asksPerson: boolean;
  /** A mock or an edit gave its result. */
  edited: boolean;
  /** Its failure ended its run. */
  fatal: boolean;

  /** What a fork makes of it: the step to run again, one that holds it, or a failure to get past. */
  role?: 'chosen' | 'around' | 'failed';
  /** It came after the chosen step in a loop, so a change of its input is the fork's own doing. */
  follows?: boolean;
  /** The run of its last attempt. `enter` has it gone through again even if nothing has changed. */
  child?: Target & { scope: number; ranItsCourse: boolean; enter?: boolean };
};

export type Recording = Facts & { input?: Json; outcome?: StepOutcome };

export function hasEnded({ status }: Facts): boolean {
  return status === 'COMPLETED' || status === 'FAILED';
}
