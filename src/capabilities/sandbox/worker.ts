import { runInNewContext } from 'node:vm';
import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { messageOf } from '../../base/errors.js';
import { guestSource } from './guest.js';
import { createInstance } from './instance.js';
import { type Logs, createLogs } from './logs.js';
import type { Ending, Outcome, Task } from './task.js';

const LONGEST_TIMEOUT_MS = 2 ** 32 - 1;

export default async function run(task: Task): Promise<Outcome> {
  const instance = await createInstance(task.memoryBytes);
  const logs = createLogs(task.logLength);
  const ending = stoppedAfter(task.timeMs, () => evaluate(instance.context, task, logs));
  return { ending: instance.outOfMemory() ? { kind: 'outOfMemory' } : ending, logs: logs.lines };
}

/**
 * `node:vm` serves only as a watchdog. Unlike QuickJS's interrupts it also stops a long built-in, and unlike an abort
 * it leaves the thread alive for the next step.
 */
function stoppedAfter(timeMs: number, work: () => Ending): Ending {
  try {
    return runInNewContext('work()', { work }, { timeout: Math.min(timeMs, LONGEST_TIMEOUT_MS) }) as Ending;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return { kind: 'outOfTime' };
    // QuickJS itself gave way, as when a built-in recurses past the thread's own stack.
    return { kind: 'threw', message: messageOf(error) };
  }
}

function evaluate(context: QuickJSContext, { source, inputJson }: Task, logs: Logs): Ending {
  let ending: Ending | undefined;
  const textOf = (json: QuickJSHandle) => String(JSON.parse(context.getString(json)));
  const ends = (read: (first: QuickJSHandle, second: QuickJSHandle) => Ending) =>
    context.newFunction('end', (first, second) => void (ending = read(first, second)));

  const guest = context.evalCode(guestSource, 'sandbox').unwrap();
  context.callFunction(guest, context.undefined, [
    context.newString(JSON.stringify(source)),
    context.newString(inputJson),
    context.newFunction('log', (line) => (logs.add(textOf(line)) ? context.true : context.false)),
    ends((json) => ({ kind: 'returned', json: context.getString(json) })),
    ends((message, line) => ({ kind: 'threw', message: textOf(message), line: context.getNumber(line) || undefined })),
    ends((message) => ({ kind: 'notJson', message: textOf(message) })),
  ]);
  // Nothing outside can settle a promise, so with no job left the code will never end.
  const busy = () => !ending && context.runtime.hasPendingJob();
  while (busy()) context.runtime.executePendingJobs(1).unwrap();
  return ending ?? { kind: 'unsettled' };
}
