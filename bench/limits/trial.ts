import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../src/base/errors.js';
import { type Limits, defaultLimits, settingOf } from '../../src/base/limits.js';
import { chain } from '../../test/support/flows.js';
import type { Server } from './server.js';

/** Sets the scene, and gives the act that is measured. The act throws what Weft refuses it with. */
type Prepare = (server: Server) => Act | Promise<Act>;
type Act = () => Promise<unknown>;

export interface Trial {
  name: string;
  /** The limit that must refuse it. Without one it must work. */
  refusedBy?: keyof Limits;
  prepare: Prepare;
  /** The most that it may take. */
  seconds?: number;
}

const SECONDS = 60;

/** A run that was accepted, and so is stored, and then failed. */
class RunFailure extends Error {}

/** At the limit, which must work, and one past it. */
export function edge(
  name: string,
  limit: keyof Limits,
  prepare: (server: Server, size: number) => ReturnType<Prepare>,
  seconds?: number,
): Trial[] {
  const most = defaultLimits[limit];
  return [most, most + 1].map((size) => ({
    name: name.replace('#', size.toLocaleString('en')),
    refusedBy: size > most ? limit : undefined,
    prepare: (server) => prepare(server, size),
    seconds,
  }));
}

let published = 0;

/** A workflow of these nodes in a row, under a key of its own, which gives its field `result`. */
export function flowOf(nodes, stateSchema = {}) {
  const fields = { given: { type: 'any' }, result: { type: 'any' }, ...stateSchema };
  const done = { id: 'done', type: 'end', output: { result: '$.result' } };
  return chain([...nodes, done], { id: `flow${++published}`, stateSchema: fields });
}

/** Runs a workflow to its end, and gives its `result`. It polls, since following 200,000 events would be measured too. */
export async function resultOf(workflow, given: unknown = null) {
  const run = await workflow.start({ given });
  for (
    let pause = 10;
    ['QUEUED', 'RUNNING', 'WAITING'].includes(await run.status());
    pause = Math.min(pause * 1.2, 250)
  ) {
    await delay(pause);
  }
  const { output, error } = await run.read('output error { message hint }');
  if (!error) return output.result;
  assert.equal(output, null, 'The failed run has an output.');
  throw new RunFailure(`${error.message} ${error.hint}`);
}

/** What the trial cost. Throws on a wrong verdict. */
export async function judge(server: Server, { refusedBy, prepare, seconds = SECONDS }: Trial) {
  const act = await prepare(server);
  const rows = await server.countRows();
  await server.child.ask({ at: 'begin' });
  const began = performance.now();
  const late = delay(seconds * 1000, undefined, { ref: false }).then(() => assert.fail(`It took over ${seconds} s.`));
  const ended = server.child.exited.then(({ stderr }) => assert.fail(/FATAL.*/.exec(stderr)?.[0] ?? 'Weft ended.'));
  const refusal = await Promise.race([act(), late, ended]).then(
    () => undefined,
    (error) => (error instanceof assert.AssertionError ? Promise.reject(error) : error),
  );
  const wallMs = performance.now() - began;
  const probe = await Promise.race([fetch(`${server.url}/readyz`).catch(() => ended), late]);
  assert.equal(probe.status, 200, 'Weft is no longer ready.');
  const { cpuMs, peakMb } = await server.child.ask({ at: 'end' });

  if (!refusedBy) assert.ifError(refusal);
  else {
    assert(refusal, 'It was not refused.');
    const message = messageOf(refusal);
    assert(message.includes(settingOf(refusedBy)), `The refusal does not name ${settingOf(refusedBy)}: ${message}`);
    if (!(refusal instanceof RunFailure)) assert.deepEqual(await server.countRows(), rows, 'Something was stored.');
  }
  return { wallMs, cpuMs, peakMb };
}
