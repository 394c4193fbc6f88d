/**
 * Where a run stands: the one channel of its LangGraph graph, and so all that a checkpoint holds. It is plain JSON and
 * has none of the workflow's values, which are in the ledger, so its size follows only the work that is under way.
 * It is a stored format: see `PLAN_FORMAT`.
 */
export interface RunState {
  frames: Record<string, Frame>;
  /** How many steps have had a turn. */
  turns: number;
  /** How many are in the trace. */
  numbered: number;
  /** How many have begun, which is what `maxSteps` counts. */
  begun: number;
}

/** One execution of a graph: the run itself, or a pass of a loop. */
export interface Frame {
  key: string;
  graph: number;
  position: number[];
  iteration: number[];
  /** The rank of the loop that it is a pass of, in the outer frame. */
  loop?: number;
  /** By slot, the ranks that have arrived. A slot is here from when a step before it ends until it fires. */
  marks: Record<number, number[]>;
  /** By rank, for the nodes in cycles. */
  visits: Record<number, number>;
  /** By the rank of a cycle's head. */
  rounds: Record<number, number>;
  /** By rank: a node has at most one unfinished step in a frame. */
  steps: Record<number, LiveStep>;
  /** The steps that the flow has gone on from, oldest first. One that has ended stays while its end matters. */
  background?: LiveStep[];
}

export interface LiveStep {
  /** Its place in the queue of ready steps. */
  turn: number;
  /** Its place in the trace, which has no gaps. It is 0 until the step begins or is dropped. */
  number: number;
  frame: string;
  rank: number;
  /** Its frame's position, the head and round of each cycle around it, and its rank. Timing never changes it. */
  position: number[];
  visit: number;
  phase: 'ready' | 'calling' | 'waiting' | 'backingOff' | 'looping' | 'held' | 'ended';
  attempts: number;
  /** The attempts that failed. One that a crash cut off is not held against the step. */
  failures: number;
  /** Whether the deadline of its wait is its `timeoutMs`. */
  timesOut?: boolean;
  /** `failed` has the passes that a background step failed, since no entry in the ledger says so. */
  passes?: { opened: number; open: number; stopped: boolean; failed?: number[] };
  /** How many requests it has made of its callee. Sending one again does not count. */
  requests?: number;
  /** For a background step: whether a wait has come for it, and whether a later round has started its node again. */
  background?: { awaited?: true; superseded?: true };
  /** The number of the background step that it waits for. */
  awaits?: number;
  /** The rest is for a run with recordings: see `playback.ts`. `at` is when it was postponed. */
  held?: { turn: number; at: number };
  leads?: true;
  reused?: true;
  /** That of the recorded child which it has entered. */
  scope?: number;
}

export const ROOT_FRAME = '';

export function emptyRunState(): RunState {
  return { frames: {}, turns: 0, numbered: 0, begun: 0 };
}

/** The part of a key that all passes of one attempt of a loop share. */
export function passPrefix(loop: LiveStep): string {
  return `${loop.frame}/${loop.number}.${loop.attempts}:`;
}

export function prefixOfPass(key: string): string {
  return key.slice(0, key.lastIndexOf(':') + 1);
}

/** The passes that a frame is in, outermost first, each with the number of its loop's step. */
export function passesIn(key: string): { loop: number; attempt: number; pass: number }[] {
  return [...key.matchAll(/(\d+)\.(\d+):(\d+)/g)].map(([, loop, attempt, pass]) => ({
    loop: Number(loop),
    attempt: Number(attempt),
    pass: Number(pass),
  }));
}

export function outerFrame(key: string): string {
  return key.slice(0, key.lastIndexOf('/'));
}

export function liveSteps(state: RunState): LiveStep[] {
  return Object.values(state.frames)
    .flatMap((frame) => [...Object.values(frame.steps), ...unfinishedBackground(frame)])
    .toSorted((a, b) => a.turn - b.turn);
}

export function unfinishedBackground({ background = [] }: Frame): LiveStep[] {
  return background.filter(({ phase }) => phase !== 'ended');
}

/** A loop writes when it ends, so its position comes after the longer ones of its passes. */
export function comparePositions(a: readonly number[], b: readonly number[]): number {
  for (let i = 0; i < Math.min(a.length, b.length); i++) {
    const difference = (a[i] ?? 0) - (b[i] ?? 0);
    if (difference !== 0) return difference;
  }
  return b.length - a.length;
}
