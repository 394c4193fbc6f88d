import { EventEmitter, once } from 'node:events';
import { type AppOptions, createApp } from '../../src/app.js';
import { createLogger } from '../../src/base/log.js';
import { withSystem } from '../../src/db/system.js';
import { createTestDatabase } from './database.js';

/** With `worker: false`, runs stay queued until `server.work()`. */
export type ServerOptions = Partial<AppOptions> & { worker?: boolean; port?: number };

/** A Weft in this process, on a free loopback port and a database of its own. */
export async function startServer(initial: ServerOptions = {}) {
  const database = initial.database ? undefined : await createTestDatabase();
  const listening = Object.assign(new EventEmitter().setMaxListeners(0), { topics: [] });
  let weft;
  let clockAheadMs = 0;
  let queries = 0;

  async function start({ worker = true, port = 0, ...options }: ServerOptions) {
    weft = await createApp({
      database: server.location,
      secretKey: 'a secret key for tests, of enough length',
      operatorKey: server.operatorKey,
      egressAllow: ['127.0.0.1'],
      clock: { now: () => new Date(Date.now() + clockAheadMs) },
      log: createLogger('debug', { write: record }),
      onQuery: () => queries++,
      ...options,
    });
    server.services = weft.services;
    watchListeners(weft.services.db, listening);
    server.url = await weft.listen({ host: '127.0.0.1', port });
    if (worker) server.work();
  }

  function record(line: string) {
    server.logs.push(line);
    if (process.env.WEFT_TEST_LOG) process.stderr.write(line);
  }

  const server = {
    url: '',
    operatorKey: 'the-operator-key-for-tests',
    location: initial.database ?? database.location,
    services: undefined,
    /** Every line logged. Set WEFT_TEST_LOG to see them too. */
    logs: [],
    work: () => weft.work({ upkeep: false }),
    /** Does one turn of periodic work. Here none happens by itself. */
    runChore: (name: string, signal = new AbortController().signal) =>
      weft.chores.find((chore) => chore.name === name).run(signal),
    /** Looks at the tables of every tenant, for what the API does not show. */
    inspect: (work) => withSystem(weft.services.db, work),
    /** Moves the clock for every tenant of this server. */
    advanceClock: (ms: number) => void (clockAheadMs += ms),
    async countQueries(work) {
      const before = queries;
      await work();
      return queries - before;
    },
    /** How many listeners have a topic that mentions this id. */
    listenersOf: (id: string) => listening.topics.filter((topic) => topic.includes(id)).length,
    /** The only sign that a subscription has begun or ended: graphql-ws confirms neither. */
    async untilListeners(id: string, count: number) {
      while (server.listenersOf(id) !== count) await once(listening, 'change');
    },
    /** Stops cleanly, and starts again on the same database. Clients and handles follow it to its new port. */
    async restart(options: ServerOptions = {}) {
      await weft.close();
      await start({ ...initial, ...options });
    },
    async close() {
      await weft.close();
      await database?.drop();
    },
  };
  await start(initial);
  return server;
}

function watchListeners(db, listening) {
  const listen = db.listen.bind(db);
  db.listen = async (topic, listener) => {
    const stop = await listen(topic, listener);
    listening.topics.push(topic);
    listening.emit('change');
    return () => {
      stop();
      listening.topics.splice(listening.topics.indexOf(topic), 1);
      listening.emit('change');
    };
  };
}
