import { type Readable, Transform } from 'node:stream';
import { AccessError } from '../../access/actor.js';
import type { Limits } from '../../base/limits.js';

/** Names the missing credential as the cause, since most who meet it are members whose session has expired. */
export function pastAnonymousBytes({ anonymousBytes }: Limits): string {
  return `More than ${anonymousBytes} bytes need a valid key or session token (WEFT_LIMIT_ANONYMOUS_BYTES).`;
}

/** Parsing a body of full size holds up the process, and signing in needs none. */
export function capAnonymousBody(body: Readable, limits: Limits): Readable {
  let bytes = 0;
  const capped = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      if ((bytes += chunk.length) <= limits.anonymousBytes) return done(null, chunk);
      // A client that is still sending would never get to read the answer.
      body.unpipe().resume();
      done(Object.assign(new AccessError('UNAUTHENTICATED', pastAnonymousBytes(limits)), { statusCode: 401 }));
    },
  });
  // Fastify stops listening once it has refused a body for reasons of its own.
  return body.on('error', (error) => capped.destroy(error)).pipe(capped.on('error', () => {}));
}
