import type { FastifyInstance, FastifyReply } from 'fastify';
import { AccessError } from '../access/actor.js';
import { UserError, messageOf } from '../base/errors.js';
import { formatError } from './format-error.js';

type Refusal = UserError | AccessError;

/** Every route answers an error in the shape that GraphQL does. */
export function sendError(reply: FastifyReply, status: number, error: unknown, path?: string[]): FastifyReply {
  if (status === 401) void reply.header('www-authenticate', 'Bearer');
  if (status === 429) void reply.header('retry-after', '1');
  return reply
    .code(status)
    .send({ errors: [formatError(reply.request.log, { message: messageOf(error), path }, error)] });
}

/** Has a plugin's routes answer their own refusals. Any other error goes on to the server's handler. */
export function onRefusal(
  server: FastifyInstance,
  answer: (refusal: Refusal, reply: FastifyReply) => FastifyReply,
): void {
  server.setErrorHandler((error, _request, reply) => {
    if (error instanceof UserError || error instanceof AccessError) return answer(error, reply);
    throw error;
  });
}
