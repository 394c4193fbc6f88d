import type { FastifyRequest } from 'fastify';
import { UserError } from '../../base/errors.js';

/** As GraphQL's `Int`, which is also the longest that a timer can wait. */
const LARGEST_COUNT = 2 ** 31 - 1;

/** A misspelt parameter is refused, since ignoring it would run another version than was meant, or not wait. */
export function readQuery<Name extends string>(request: FastifyRequest, names: Name[]): Partial<Record<Name, string>> {
  const query = request.query as Record<string, string | string[]>;
  for (const [name, value] of Object.entries(query)) {
    if (!names.includes(name as Name)) {
      const known = names.length > 0 ? `only ${new Intl.ListFormat('en-GB').format(names)}` : 'none';
      throw new UserError('BAD_REQUEST', `There is no parameter \`${name}\`. This route takes ${known}.`);
    }
    if (typeof value !== 'string') throw new UserError('BAD_REQUEST', `\`${name}\` is given more than once.`, name);
  }
  return query as Partial<Record<Name, string>>;
}

export function readCount(text: string | undefined, name: string): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= LARGEST_COUNT) return Number(text);
  throw new UserError('BAD_REQUEST', `\`${name}\` must be a whole number from 0 to ${LARGEST_COUNT}.`, name);
}
