// A worker process that sends itself a job, says so, and holds it until it is killed.
import { createLogger } from '../../src/base/log.js';
import { openDatabase } from '../../src/db/open.js';
import { openQueue } from '../../src/queue/queue.js';

const [location = '', tenantId = '', runId = ''] = process.argv.slice(2);
const log = createLogger('error');
const db = await openDatabase(JSON.parse(location), { log });
const queue = await openQueue(db, { log });

await db.withTenant(tenantId, (tx) => queue.sendRunJob(tx, { tenantId, runId }));
queue.consumeRuns(() => new Promise(() => process.send?.('holding')), { capacity: 1 });
