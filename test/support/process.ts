import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { lock } from 'proper-lockfile';

export const root = fileURLToPath(new URL('../..', import.meta.url));

interface Options {
  /** The only settings that the process sees: none is inherited from whoever runs the tests. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Written to standard input, which then ends. */
  stdin?: string;
}

const running = new Set<ChildProcess>();
let built: Promise<void> | undefined;

process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

/** Runs `weft …` to its end. */
export async function runWeft(args: string[], options: Options = {}) {
  return (await spawnWeft(args, options)).exited;
}

/** Starts `weft serve` or `weft worker` and waits until it is ready. A server takes a free port unless told otherwise. */
export async function startWeft(args: string[], options: Options = {}) {
  const weft = await spawnWeft(args, { ...options, env: { WEFT_PORT: '0', ...options.env } });
  const [, url] = await weft.printed(/^Weft is (?:listening on (\S+)|working)$/m);
  return { ...weft, url };
}

/** The environment without Weft's settings, so that no test reaches a developer's database or model. */
export function cleanEnv() {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(WEFT_|OPENAI_|OTEL_|DATABASE_URL$)/.test(name)),
  );
}

async function spawnWeft(args: string[], { env, cwd = root, stdin = '' }: Options) {
  await ensureBuilt();
  const child = spawn(process.execPath, [`${root}dist/cli/main.js`, ...args], { cwd, env: { ...cleanEnv(), ...env } });
  child.stdin.end(stdin);
  return watch(child);
}

export function ensureBuilt() {
  return (built ??= build());
}

/** Collects what a process prints, and lets a test wait for it. */
export function watch(child: ChildProcess) {
  running.add(child);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  const exited = once(child, 'close').then(([code]) => {
    running.delete(child);
    return { code, ...output };
  });

  return {
    pid: child.pid,
    output,
    exited,
    async printed(pattern: RegExp) {
      for (;;) {
        const match = pattern.exec(output.stdout);
        if (match) return match;
        if (!running.has(child)) throw new Error(`The process ended before printing ${pattern}:\n${output.stderr}`);
        await Promise.race([once(child.stdout, 'data'), exited]);
      }
    },
    /** Sends the signal, and resolves once the process is gone. */
    kill(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}

/** `npm test` has built already. This is for `vitest` run by itself, whose workers take turns. */
async function build() {
  const release = await lock(`${root}node_modules`, {
    lockfilePath: `${root}node_modules/.weft-build.lock`,
    retries: { forever: true, minTimeout: 100, maxTimeout: 100 },
  });
  try {
    await promisify(execFile)(process.execPath, [`${root}scripts/ensure.mjs`, 'build']);
  } finally {
    await release();
  }
}
