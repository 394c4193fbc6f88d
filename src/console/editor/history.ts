import type { JsonObject } from '../api/json.js';

const MOST_STEPS = 200;

/** Whole IRs, which share all that an edit did not touch. */
export interface History {
  past: JsonObject[];
  ir: JsonObject;
  future: JsonObject[];
  /** What made the last change. */
  control?: string;
}

export const beginHistory = (ir: JsonObject): History => ({ past: [], ir, future: [] });

export function record(history: History, ir: JsonObject, control?: string): History {
  if (isSameIr(history.ir, ir)) return history;
  const merges = control !== undefined && control === history.control;
  return { past: merges ? history.past : [...history.past, history.ir].slice(-MOST_STEPS), ir, future: [], control };
}

export function undo(history: History): History {
  const { past, ir, future } = history;
  const last = past.at(-1);
  return last ? { past: past.slice(0, -1), ir: last, future: [ir, ...future] } : history;
}

export function redo(history: History): History {
  const [next, ...future] = history.future;
  return next ? { past: [...history.past, history.ir], ir: next, future } : history;
}

/** The order of keys counts, since it shows in outputs and forms. */
export function isSameIr(one: JsonObject, other: JsonObject): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}
