import { operator } from '../access/actor.js';
import { type RequestContext, createContext } from '../features/context.js';
import { openWeft, requireExisting } from './lifecycle.js';
import type { Settings } from './settings.js';

/** For the commands of whoever holds the database, which no request can reach. Nothing is served and no run moves. */
export async function asOperator(settings: Settings, work: (ctx: RequestContext) => Promise<void>): Promise<void> {
  requireExisting(settings.database);
  const weft = await openWeft(settings, {});
  try {
    await work(createContext(weft.services, operator));
  } finally {
    await weft.close();
  }
}
