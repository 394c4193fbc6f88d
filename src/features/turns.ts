import { ensure } from '../base/ensure.js';
import { required } from '../base/required.js';
import { createTurns } from '../base/turns.js';
import type { RequestContext } from './context.js';

/** For one kind of long work on the API's own thread. A tenant's requests take turns, and leave it to the others too. */
export function defineTurns() {
  const byServer = new WeakMap<RequestContext['engine'], ReturnType<typeof createTurns>>();
  return <Result>({ engine, actor }: RequestContext, work: () => Promise<Result>): Promise<Result> => {
    const takeTurn = ensure(byServer, engine, () => createTurns(1));
    return takeTurn(required(actor.tenantId), undefined, work);
  };
}
