/**
 * An operator or function cannot work on what it was given. The message is a clause that the caller completes with the
 * expression or template. It names kinds and never values, since any value may have come from a sensitive field.
 */
export class OperandError extends Error {
  constructor(
    message: string,
    readonly hint = "Look at the step's state in the trace, and test for that case first or convert the value.",
  ) {
    super(message);
  }
}
