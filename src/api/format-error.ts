import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { AccessError } from '../access/actor.js';
import { UserError } from '../base/errors.js';
import { newId } from '../base/ids.js';
import type { Logger } from '../base/log.js';
import { TooManyRequests } from './limits/gate.js';

/**
 * What a caller is told of an error. A fault of Weft's own goes to the log, and the caller learns only the id that finds
 * it there: the one that the request's log is bound to.
 */
export function formatError(
  log: Pick<Logger, 'error'> & Partial<Pick<Logger, 'bindings'>>,
  formatted: GraphQLFormattedError,
  error: unknown,
): GraphQLFormattedError {
  const cause = causeOf(error);
  const { locations, path } = formatted;
  // One that arose in a field and points at nothing in the request is about a value of ours, which it quotes.
  if (cause instanceof GraphQLError && (!path || cause.nodes)) return formatted;
  if (cause instanceof AccessError || cause instanceof UserError || cause instanceof TooManyRequests) {
    return { message: cause.message, locations, path, extensions: { code: cause.code } };
  }
  const bound: unknown = log.bindings?.().requestId;
  const requestId = bound ?? newId('req');
  log.error({ err: cause, path, ...(bound ? {} : { requestId }) }, 'A request failed');
  const extensions = { code: 'INTERNAL_SERVER_ERROR', requestId };
  return { message: 'Internal server error', locations, path, extensions };
}

function causeOf(error: unknown): unknown {
  return error instanceof GraphQLError && error.originalError ? causeOf(error.originalError) : error;
}
