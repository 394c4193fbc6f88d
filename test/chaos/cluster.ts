import { setTimeout as delay } from 'node:timers/promises';
import { Client } from 'pg';
import { startPostgresServer } from '../support/postgres-server.js';
import { startWeft } from '../support/process.js';
import type { Fault } from './plan.js';

const WORKERS = 3;
const MOST_STARTS = 5;
const LONGEST_STOP_MS = 120_000;

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** A PostgreSQL, a server and three workers, as an ordinary owner. A process that a fault ends is started again. */
export async function startCluster() {
  const postgres = await startPostgresServer();
  const operatorKey = 'the-operator-key-of-the-chaos-run';
  const env = {
    DATABASE_URL: Object.assign(new URL(postgres.url), { username: 'weft' }).href,
    WEFT_OPERATOR_KEY: operatorKey,
    WEFT_SECRET_KEY: 'the secret key of the chaos run, long enough',
    WEFT_EGRESS_ALLOW: '127.0.0.1',
    WEFT_LIMIT_REQUESTS_PER_SECOND: '1000000',
  };
  const server = { args: ['serve', '--no-worker'] };
  const workers = Array.from({ length: WORKERS }, () => ({ args: ['worker'] }));
  const members = [server, ...workers];
  const everStarted = [];
  /** Processes that ended unasked, or badly on SIGTERM. */
  const crashes: string[] = [];
  let recoveredAt = 0;

  async function select(text: string) {
    const admin = new Client(postgres.url);
    await admin.connect();
    return (await admin.query(text).finally(() => admin.end())).rows;
  }

  async function start(member, startsLeft = MOST_STARTS) {
    // A process that starts while the database is away exits.
    const weft = await startWeft(member.args, { env }).catch((error) => startsLeft > 1 || Promise.reject(error));
    if (weft === true) return start(member, startsLeft - 1);
    everStarted.push((member.weft = weft));
    void weft.exited.then(({ code, stderr }) => {
      const asAsked = weft.signal === 'SIGKILL' || (weft.signal === 'SIGTERM' && code === 0);
      if (!asAsked) crashes.push(`${member.args[0]} exited with ${code}: ${stderr.slice(-1000)}`);
    });
  }

  function end(member, signal: NodeJS.Signals) {
    return member.weft && Object.assign(member.weft, { signal }).kill(signal);
  }

  async function replace(member, signal: NodeJS.Signals) {
    const impatience = setTimeout(() => void member.weft.kill('SIGKILL'), LONGEST_STOP_MS);
    await end(member, signal);
    clearTimeout(impatience);
    await start(member);
  }

  async function freeze({ weft }, ms: number) {
    process.kill(weft.pid, 'SIGSTOP');
    await delay(ms);
    process.kill(weft.pid, 'SIGCONT');
  }

  function putOut(member, recovery: Promise<void>) {
    member.recovery = recovery
      .catch((error) => void crashes.push(error.message))
      .then(() => {
        delete member.recovery;
        recoveredAt = performance.now();
      });
  }

  const cluster = {
    get url() {
      return server.weft.url;
    },
    operatorKey,
    crashes,
    select,
    /** Resolves to the server's process, once there is one. */
    serving: async () => (await server.recovery, server.weft),
    /** Resolves once the fault has struck. Its victim recovers meanwhile, so faults overlap. */
    async inflict({ kind, victim, freezeMs, crash }: Fault) {
      if (kind === 'database restart') return postgres.restart({ crash });
      if (kind === 'SIGKILL of the server') {
        await server.recovery;
        return putOut(server, replace(server, 'SIGKILL'));
      }
      if (workers.every(({ recovery }) => recovery)) await Promise.race(workers.map(({ recovery }) => recovery));
      const healthy = workers.filter(({ recovery }) => !recovery);
      const worker = healthy[Math.floor(victim * healthy.length)];
      putOut(worker, kind === 'SIGSTOP' ? freeze(worker, freezeMs) : replace(worker, kind));
    },
    /** For how long every process has been up. */
    calmMs: () => (members.some(({ recovery }) => recovery) ? 0 : performance.now() - recoveredAt),
    recovered: () => Promise.all(members.map(({ recovery }) => recovery)),
    /** Of every process that there has been. */
    logs: () => everStarted.flatMap(({ output }) => output.stderr.split('\n')),
    async stop() {
      await cluster.recovered();
      await Promise.all(members.map((member) => end(member, 'SIGKILL')));
      await postgres.stop();
    },
  };

  await select('CREATE ROLE weft LOGIN; ALTER DATABASE postgres OWNER TO weft');
  for (const member of members) putOut(member, start(member));
  await cluster.recovered();
  if (crashes.length === 0) return cluster;
  await cluster.stop();
  throw new Error(crashes[0]);
}
