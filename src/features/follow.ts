import { requireUndiminished, watchAccess } from '../access/revocation.js';
import type { RequestContext } from './context.js';

/** The payloads that came since the last batch. Undefined among them means that some may have been lost. */
type Notices = AsyncIterableIterator<(string | undefined)[]>;

interface Followed<T> extends AsyncIterable<T> {
  next(): Promise<IteratorResult<T, void>>;
  return(): Promise<IteratorResult<T, void>>;
}

/**
 * Listens to a topic, and only then starts `produce`, so nothing can happen unnoticed between a read and a wait. The
 * first batch of notices comes at once and may be empty. `onNotice` hears of each at once, even while `produce` is busy.
 *
 * A generator cannot be stopped while it waits, so `return` first ends the notices that it is waiting for.
 */
export async function follow<T>(
  ctx: RequestContext,
  topic: string,
  produce: (notices: Notices) => AsyncGenerator<T, void>,
  onNotice?: () => void,
): Promise<Followed<T>> {
  const payloads: (string | undefined)[] = [];
  const releases: (() => void)[] = [];
  let credentialInDoubt = true;
  let stopped = false;
  let wake: (() => void) | undefined;

  function stop() {
    stopped = true;
    for (const release of releases.splice(0)) release();
    wake?.();
  }

  async function settleDoubt() {
    if (!credentialInDoubt) return;
    credentialInDoubt = false;
    await ctx.transaction((tx) => requireUndiminished({ query: tx.queryLast }, ctx));
  }

  async function* notices() {
    for (;;) {
      if (stopped) return;
      await settleDoubt();
      yield payloads.splice(0);
      if (!stopped && !credentialInDoubt && payloads.length === 0)
        await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  async function* values() {
    try {
      // A slow reader of a long backlog may not come back for notices for a long time.
      for await (const value of produce(notices())) {
        await settleDoubt();
        yield value;
      }
    } finally {
      stop();
    }
  }

  try {
    releases.push(
      await ctx.db.listen(topic, (payload) => {
        payloads.push(payload);
        onNotice?.();
        wake?.();
      }),
    );
    releases.push(
      await watchAccess(ctx, () => {
        credentialInDoubt = true;
        wake?.();
      }),
    );
  } catch (error) {
    stop();
    throw error;
  }

  const generator = values();
  const followed: Followed<T> = {
    next: () => generator.next(),
    return() {
      stop();
      return generator.return();
    },
    [Symbol.asyncIterator]: () => followed,
  };
  return followed;
}
