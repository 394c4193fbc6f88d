import { UserError } from '../base/errors.js';

interface Outcome {
  userErrors: UserError[];
}

/** A mutation's payload, whose fields are what the work gives. A `UserError` becomes data, and any other stays thrown. */
export async function payloadOf<Fields extends object>(work: Promise<Fields>): Promise<Outcome | (Fields & Outcome)> {
  try {
    return { ...(await work), userErrors: [] };
  } catch (error) {
    if (error instanceof UserError) return { userErrors: [error] };
    throw error;
  }
}

/** A payload with one field. */
export function payload<Name extends string, Value>(name: Name, work: Promise<Value>) {
  return payloadOf(work.then((value) => ({ [name]: value }) as Record<Name, Value>));
}
