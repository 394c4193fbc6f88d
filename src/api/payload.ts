import { UserError } from '../base/errors.js';

interface Outcome {
  userErrors: { code: string; message: string; path?: string }[];
}

/**
 * A mutation's payload: the fields that the work gives, or its `UserError` and the fields that `refused` makes of it.
 * Any other error stays thrown.
 */
export async function payloadOf<Fields extends object, Refused extends object = object>(
  work: Promise<Fields>,
  refused?: (error: UserError) => Refused,
): Promise<(Fields | Refused) & Outcome> {
  try {
    return { ...(await work), userErrors: [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // Copied, since graphql throws any Error that it finds among the data.
    const { code, message, path } = error;
    return { ...(refused?.(error) as Refused), userErrors: [{ code, message, path }] };
  }
}

/** A payload with one field. */
export function payload<Name extends string, Value>(name: Name, work: Promise<Value>) {
  return payloadOf(work.then((value) => ({ [name]: value }) as Record<Name, Value>));
}
