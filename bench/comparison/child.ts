import { fork } from 'node:child_process';
import { once } from 'node:events';
import { root, watch } from '../../test/support/process.js';

/**
 * Starts plain Node on a file of the project. It ends with this process. It inherits no setting, so nothing in the
 * shell can turn on LangSmith's tracing, DBOS's Conductor or anyone's telemetry.
 */
export function startChild(file: string, { args = [], execArgv = [], env = {} } = {}) {
  const child = fork(`${root}${file}`, args, { execArgv, env, silent: true, serialization: 'advanced' });
  const watched = watch(child);

  /** Sends a message, and gives the next one that comes back. */
  async function ask(message: object) {
    child.send(message);
    const answer = await Promise.race([once(child, 'message'), watched.exited]);
    if (!Array.isArray(answer)) throw new Error(`${file} ended:\n${answer.stderr.slice(-4000)}`);
    return answer[0];
  }
  return { ...watched, ask };
}
