import { createLogger } from '../base/log.js';
import { openDatabase } from '../db/open.js';
import { openQueue } from '../queue/queue.js';
import { failStart } from './lifecycle.js';
import { readSettings } from './settings.js';
import { print } from './terminal.js';

export async function migrate(): Promise<void> {
  const { database, logLevel } = readSettings(process.env);
  const log = createLogger(logLevel);
  const db = await openDatabase(database, { log }).catch(failStart);
  try {
    // The queue has tables of its own, which it brings up to date as it opens.
    await (await openQueue(db, { log }).catch(failStart)).close();
  } finally {
    await db.close();
  }
  print(process.stdout, 'The database is up to date');
}
