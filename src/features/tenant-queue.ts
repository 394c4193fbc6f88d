import { ensure } from '../base/ensure.js';
import { required } from '../base/required.js';
import { createKeyedQueue } from '../base/keyed-queue.js';
import type { RequestContext } from './context.js';

/** For one kind of long work on the API's own thread. A tenant's requests go one at a time, so others get theirs. */
export function defineTenantQueue() {
  const byServer = new WeakMap<RequestContext['engine'], ReturnType<typeof createKeyedQueue>>();
  return <Result>({ engine, actor }: RequestContext, work: () => Promise<Result>): Promise<Result> => {
    const enqueue = ensure(byServer, engine, () => createKeyedQueue(1));
    return enqueue(required(actor.tenantId), undefined, work);
  };
}
