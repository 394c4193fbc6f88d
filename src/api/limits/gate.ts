import { hash } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { type Actor, anonymous, requireCredential } from '../../access/actor.js';
import { authenticate } from '../../access/credentials.js';
import type { Logger } from '../../base/log.js';
import { type RequestContext, type Services, createContext } from '../../features/context.js';
import { networkOf } from './network.js';
import { createRate } from './rate.js';

const FRESH_MS = 1000;

/** Every route and socket lets its callers in here. Each process counts for itself. */
export interface Gate {
  /** Authenticates a request and counts it. Call it before reading the body. */
  admit(request: FastifyRequest, signal?: AbortSignal): Promise<RequestContext>;
  /** The same for one operation on a socket. */
  admitCall(call: Call, signal?: AbortSignal): Promise<RequestContext>;
  /** Whether its credential was checked long enough ago to need checking again. */
  isStale(ctx: RequestContext): boolean;
  /** Counts a subscription or a stream of events against its credential, until the returned function is called. */
  openStream(ctx: RequestContext): () => void;
}

interface Call {
  authorization: unknown;
  address: string | undefined;
  log: Logger;
}

/** No `UserError`, so that a route's own error handler leaves it to the server's, which answers 429. */
export class TooManyRequests extends Error {
  readonly statusCode = 429;

  constructor(
    readonly code: 'RATE_LIMITED' | 'LIMIT_EXCEEDED',
    message: string,
  ) {
    super(message);
  }
}

export function createGate(services: Services): Gate {
  const { requestsPerSecond, subscriptions } = services.limits;
  const rate = createRate(requestsPerSecond, services.clock);
  // Says only whose rate a request counts against, so that a flood is refused without the database. It admits nobody.
  const credentialIds = new LRUCache<string, string>({ max: 10_000 });
  const streams = new Map<string, number>();
  const admittedAt = new WeakMap<RequestContext, number>();
  const now = () => services.clock.now().getTime();

  function refuse(who: string): never {
    const limit = `${requestsPerSecond} requests a second (WEFT_LIMIT_REQUESTS_PER_SECOND)`;
    throw new TooManyRequests('RATE_LIMITED', `This ${who} is past the limit of ${limit}.`);
  }

  async function identify(authorization: unknown, network: string): Promise<Actor> {
    if (typeof authorization !== 'string') return rate.take(network) ? anonymous : refuse('address');

    // Wrong credentials have a bucket of their own, so callers without any cannot shut out a neighbour's new one.
    const guesses = `guesses of ${network}`;
    const digest = hash('sha256', authorization);
    const known = credentialIds.get(digest);
    if (known && !rate.take(known)) refuse('credential');
    if (!known && rate.isSpent(guesses)) refuse('address');

    const actor = await authenticate(services, authorization);
    if (actor === anonymous) {
      credentialIds.delete(digest);
      return rate.take(guesses) ? anonymous : refuse('address');
    }
    credentialIds.set(digest, actor.credentialId);
    return known || rate.take(actor.credentialId) ? actor : refuse('credential');
  }

  async function admitCall({ authorization, address, log }: Call, signal?: AbortSignal) {
    const network = networkOf(address);
    return { ...createContext({ ...services, log }, await identify(authorization, network), signal), network };
  }

  return {
    admitCall,
    async admit(request, signal) {
      const log = services.log.child({ requestId: request.id });
      const ctx = await admitCall({ authorization: request.headers.authorization, address: request.ip, log }, signal);
      request.log = ctx.log;
      admittedAt.set(ctx, now());
      return ctx;
    },
    isStale: (ctx) => now() - (admittedAt.get(ctx) ?? 0) >= FRESH_MS,
    openStream({ actor }) {
      requireCredential(actor);
      const { credentialId } = actor;
      const open = () => streams.get(credentialId) ?? 0;
      if (open() >= subscriptions) {
        const limit = `${subscriptions} open subscriptions (WEFT_LIMIT_SUBSCRIPTIONS)`;
        throw new TooManyRequests('LIMIT_EXCEEDED', `This credential is at the limit of ${limit}.`);
      }
      streams.set(credentialId, open() + 1);

      let isClosed = false;
      return () => {
        if (isClosed) return;
        isClosed = true;
        if (open() > 1) streams.set(credentialId, open() - 1);
        else streams.delete(credentialId);
      };
    },
  };
}
