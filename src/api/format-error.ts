import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { AccessError } from '../access/actor.js';
import { UserError } from '../base/errors.js';
import type { Logger } from '../base/log.js';

/** What a caller is told of an error. A fault of Weft's own goes to the log, and the caller learns only that it was one. */
export function formatError(
  log: Pick<Logger, 'error'>,
  formatted: GraphQLFormattedError,
  error: unknown,
): GraphQLFormattedError {
  const cause = causeOf(error);
  if (cause instanceof GraphQLError) return formatted;
  const { locations, path } = formatted;
  if (cause instanceof AccessError || cause instanceof UserError) {
    return { message: cause.message, locations, path, extensions: { code: cause.code } };
  }
  log.error({ err: cause, path }, 'A request failed');
  return { message: 'Internal server error', locations, path, extensions: { code: 'INTERNAL_SERVER_ERROR' } };
}

function causeOf(error: unknown): unknown {
  return error instanceof GraphQLError && error.originalError ? causeOf(error.originalError) : error;
}
