import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { startOnDisk } from '../../src/db/embedded/start-pglite.js';
import { createClient } from '../support/client.js';
import { createOwnedDatabase, withConnection } from '../support/database.js';
import { createScratch } from '../support/scratch.js';
import { startServer } from '../support/server.js';
import { startServices } from './services.js';

export const unzip = (path: string) => gunzipSync(readFileSync(path)).toString();

/** A database that no Weft has opened, for this test: on the server that WEFT_TEST_DATABASE_URL names, or embedded. */
export async function createEmptyDatabase() {
  if (!process.env.WEFT_TEST_DATABASE_URL) {
    const directory = createScratch();
    return { location: { directory }, env: { WEFT_DATA_DIR: directory } };
  }
  const database = await createOwnedDatabase('SUPERUSER');
  onTestFinished(database.drop);
  return database;
}

export async function loadDump({ location }, sql: string) {
  if ('url' in location) {
    await withConnection(location.url, (connection) => connection.query(sql));
  } else {
    const pglite = await startOnDisk(join(location.directory, 'postgres'));
    await pglite.exec(sql);
    await pglite.close();
  }
}

/** Today's Weft, with no worker yet, on a release's data, and the services that the data names. */
export async function openRelease({ manifest }, { location }) {
  const services = await startServices();
  onTestFinished(services.close);
  const server = await startServer({ database: location, secretKey: manifest.secretKey, worker: false });
  onTestFinished(() => server.close());
  const admin = createClient(server, manifest.adminKey);
  onTestFinished(admin.close);
  return { server, services, admin };
}
