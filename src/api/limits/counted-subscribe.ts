import { type ExecutionArgs, type ExecutionResult, locatedError, subscribe } from 'graphql';
import type { RequestContext } from '../../features/context.js';
import type { Gate } from './gate.js';

type Results = AsyncGenerator<ExecutionResult, void, void>;

/** graphql's `subscribe`, counted against the credential for exactly as long as the subscription lives. */
export async function countedSubscribe(gate: Gate, args: ExecutionArgs): Promise<Results | ExecutionResult> {
  const ctx = args.contextValue as RequestContext;
  let release: (() => void) | undefined;
  try {
    release = gate.openStream(ctx);
    const results = await subscribe(args);
    if (Symbol.asyncIterator in results) return untilEnd(results, release, ctx);
    release();
    return results;
  } catch (error) {
    release?.();
    return { errors: [locatedError(error, undefined)] };
  }
}

/** Not a generator, since one cannot be stopped while it waits. */
function untilEnd(results: Results, release: () => void, { signal, log }: RequestContext): Results {
  function end() {
    signal?.removeEventListener('abort', abandon);
    release();
    return results.return();
  }

  // graphql-ws loses track of a subscription whose id the client uses again too soon, and would never end it.
  const abandon = () => void end().catch((error: unknown) => log.error({ err: error }, 'A subscription failed to end'));
  signal?.addEventListener('abort', abandon);

  const counted: Results = {
    ...results,
    async next() {
      let result;
      try {
        return (result = await results.next());
      } finally {
        if (!result || result.done) abandon();
      }
    },
    return: end,
    [Symbol.asyncIterator]: () => counted,
  };
  return counted;
}
