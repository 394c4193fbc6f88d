import { fork } from 'node:child_process';
import type { FaultPoint } from '../../src/base/fault-points.js';
import { createGate } from '../support/loopback.js';
import { cleanEnv, ensureBuilt, watch } from '../support/process.js';

interface Where {
  /** Any run, if none is given. */
  run?: { id: string };
  /** Counted from now. */
  nth?: number;
}

/** Decides what happens at fault points. Give its `onFaultPoint` to a Weft. */
export function createFaults() {
  const traps = new Set<{ point: FaultPoint; runId?: string; left: number; act(): unknown }>();

  /** Does something once, while the worker stands at a point. */
  function at(point: FaultPoint, act: () => unknown, { run, nth = 1 }: Where = {}) {
    traps.add({ point, runId: run?.id, left: nth, act });
  }

  return {
    at,
    pauseAt(point: FaultPoint, where?: Where) {
      const [reached, resumed] = [createGate(), createGate()];
      at(point, () => (reached.open(), resumed.opened), where);
      return { reached: reached.opened, resume: resumed.open };
    },
    async onFaultPoint(this: void, point: FaultPoint, runId: string) {
      const due = [...traps].filter(
        (trap) => trap.point === point && (trap.runId ?? runId) === runId && --trap.left === 0,
      );
      for (const trap of due) traps.delete(trap);
      for (const trap of due) await trap.act();
    },
  };
}

/** A real process on the database of `server`. It serves at once, and executes runs after `work()`. */
export async function startFaultyWeft({ location, operatorKey }) {
  await ensureBuilt();
  const secretKey = 'a secret key for tests, of enough length';
  const options = JSON.stringify({ database: location, operatorKey, secretKey, egressAllow: ['127.0.0.1'] });
  const child = fork(new URL('faulty-weft.mjs', import.meta.url), [options], {
    env: cleanEnv(),
    execArgv: [],
    silent: true,
  });
  const faults = createFaults();
  child.on('message', ({ serial, point, runId }) => {
    // With a callback, sending to a process that was killed meanwhile is no error.
    void faults.onFaultPoint(point, runId).then(() => child.send(serial, () => {}));
  });
  const watched = watch(child);
  const [, url] = await watched.printed(/^Listening on (\S+)$/m);
  return { ...watched, ...faults, url, work: () => child.send('work'), signal: (name) => child.kill(name) };
}
