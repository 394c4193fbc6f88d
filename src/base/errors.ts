/** Something that the caller of an operation can mend. Throwing it rolls the transaction back. */
export class UserError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** Where in the operation's input the cause lies, such as `input.orderId`. */
    readonly path?: string,
  ) {
    super(message);
  }
}

export interface StepErrorOptions {
  /** What a configurator can do about it. */
  hint?: string;
  /** Whether another attempt may succeed. */
  retryable?: boolean;
  /** No other attempt may follow, whatever the node's `retry` says. */
  final?: boolean;
  /** No connection was made, so the call had no effect. */
  unsent?: boolean;
  /** The status that an outside service answered with. */
  status?: number;
  /** How long the outside service asked us to stay away. */
  retryAfterMs?: number;
  /** The message is the configurator's own words to the caller, so nothing is put before it. */
  verbatim?: boolean;
}

/** Marks a `StepError` whichever copy of Weft made it: a plugin may have its own. */
export const STEP_ERROR = Symbol.for('weft.StepError');

/**
 * Why an attempt of a step failed: a fault of the workflow, its data or a service that it calls, never of Weft.
 * The message is shown in the trace, so it holds no secret.
 */
export class StepError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly options: StepErrorOptions = {},
  ) {
    super(message);
  }

  get [STEP_ERROR](): true {
    return true;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
