import { isJsonObject } from '../../base/json.js';
import { type RecordedStep, type RecordingLookup, keyOfPlace } from '../../compiler/recorded-step.js';
import { deepEquals } from '../../ir/values/compare.js';
import { type Circumstances, judge } from './judge.js';
import type { Recording } from './recording.js';

/** The recordings of one run, as a stepper asks for them. */
export function lookupOf(recordings: Recording[], around: Circumstances): RecordingLookup {
  const byKey = new Map(recordings.map((recording) => [keyOfPlace(recording.place), recording]));
  return (key) => {
    const recording = byKey.get(key);
    return recording && recordedStepOf(recording, around);
  };
}

function recordedStepOf(recording: Recording, around: Circumstances): RecordedStep {
  const { began, beganAt, endedAt, sys, attempts, edited, outcome, role } = recording;
  const momentAt = (at: number | null) => (at === null ? undefined : { now: new Date(at), sys });
  const { output } = outcome ?? {};
  return {
    turn: began,
    began: momentAt(beganAt),
    ended: momentAt(endedAt),
    attempts,
    edit: edited ? output : undefined,
    judge: (asked) => judge(recording, asked, around),
    amend(result) {
      // A result names the child's run, and a new id there would change the input of whatever reads it.
      const same =
        !role &&
        isJsonObject(result) &&
        isJsonObject(output) &&
        deepEquals(result.output ?? null, output.output ?? null);
      return same ? output : result;
    },
  };
}
