import { spawn } from 'node:child_process';
import type { Transport } from '@modelcontextprotocol/client';
import { StepError } from '../../../base/errors.js';
import type { Limits } from '../../../base/limits.js';
import { sizeFailure } from '../../outbound/failures.js';
import type { Command } from './server-kind.js';
import { FAREWELL_MS, type Wire } from './wire.js';

/** Enough to find and start a program. Nothing else of Weft's environment is passed on. */
const INHERITED = ['PATH', 'HOME', 'LANG', 'TMPDIR'];

/**
 * Starts the server in a process group of its own, and ends the whole group. The SDK's own transport ends only the
 * first process, which for `npx` or a script is not the server.
 */
export function stdioTransport(
  subject: string,
  { command, args, env }: Command,
  limits: Limits,
  wire: Wire,
): Transport {
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  const child = spawn(command, args, {
    env: { ...inherited, ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  const fail = (cause: string) =>
    wire.fail(
      new StepError('CONNECTION_FAILED', `${subject} failed: its process ${cause}.`, {
        hint: 'Ask the operator to run its command by hand.',
        retryable: true,
      }),
    );

  child.on('error', ({ code }: NodeJS.ErrnoException) => fail(`could not be started (${code})`));
  child.on('close', (code, signal) => fail(`ended with ${signal ?? `code ${code}`}`));
  // A write fails because the process has ended, which is reported above.
  child.stdin.on('error', () => {});

  let bytes = 0;
  let unfinished = '';
  // Not readline: in Node 24 it also ends a line at U+2028, which JSON leaves unescaped.
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if ((bytes += Buffer.byteLength(text)) > limits.responseBytes) {
      child.stdout.destroy();
      return wire.fail(sizeFailure(subject, limits));
    }
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      // Many servers log to their output.
      const message = wire.parse(line);
      if (message) transport.onmessage?.(message);
    }
  });

  function signalGroup(signal: NodeJS.Signals): void {
    try {
      if (child.pid) process.kill(-child.pid, signal);
    } catch {
      // The group is empty, or the system has no groups.
      child.kill(signal);
    }
  }

  async function reap(): Promise<void> {
    child.stdin.end();
    const timers = [
      setTimeout(signalGroup, wire.signal.aborted ? 0 : FAREWELL_MS, 'SIGTERM'),
      setTimeout(signalGroup, 2 * FAREWELL_MS, 'SIGKILL'),
    ];
    await exited;
    timers.forEach(clearTimeout);
    signalGroup('SIGKILL');
    child.stdout.destroy();
    transport.onclose?.();
  }

  let reaping: Promise<void> | undefined;
  const transport: Transport = {
    start: async () => {},
    send: async (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    close: () => (reaping ??= reap()),
  };
  return transport;
}
