/** The places at which a test can pause, fail or kill a worker. */
export type FaultPoint =
  /** A call's intent is committed, and nothing has been sent. */
  | 'beforeCall'
  /** A call has been answered, and the answer is not committed. */
  | 'afterCall'
  /** A part of a call, such as one tool call of a model's round, is committed. */
  | 'afterPart'
  /** A task is about to be committed, and nothing is locked. */
  | 'beforeCommit'
  /** A task is committed, and the worker has yet to learn of it. */
  | 'afterCommit'
  /** Inside the commit that parks the run, after its last look for answers. */
  | 'parking'
  /** Inside the commit that ends the run. */
  | 'finishing';

/** The worker waits for it. To throw from it is to fail as the database would at that place. */
export type OnFaultPoint = (point: FaultPoint, runId: string) => Promise<void> | void;
