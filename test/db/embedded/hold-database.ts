// A process that opens the embedded database, commits a tenant, says so and stays.
import { createLogger } from '../../../src/base/log.js';
import { openDatabase } from '../../../src/db/open.js';

const db = await openDatabase({ directory: process.argv[2] }, { log: createLogger('silent') });
await db.withTenant('kept', (tx) => tx.tenant.create({ data: { id: 'kept', slug: 'kept', name: 'Kept' } }));
console.log('committed');
process.stdin.resume();
