import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { root } from '../../test/support/process.js';
import { startChild } from './child.js';
import { FAN_OUT_AT_ONCE, type Row } from './rows.js';

/** The most that any contender opens to PostgreSQL. It is Weft's default. */
export const CONNECTIONS = 15;

export interface Settings {
  databaseUrl: string;
  toolUrl: string;
}

export interface Batch {
  work: Row['work'];
  /** Another way to write the same work. */
  variant?: string;
  size: number;
  inputs: object[];
  atOnce: number;
  /** Where Weft writes a CPU profile. */
  profile?: string;
}

export interface Contender {
  name: string;
  /** Publishes or compiles, which is not measured. */
  prepare(batch: Batch): Promise<unknown>;
  /** `ms` is the whole batch's time, and `cpuMs` what the contender's process used in it. */
  run(batch: Batch): Promise<{ outputs: unknown[]; latencies: number[]; ms: number; cpuMs: number }>;
  /** Checks what else it promises of the batch that it has just run. */
  verify?(batch: Batch): Promise<void>;
}

/** A peer gets its inputs before the clock starts and is called inside its own process, so it pays for no API. */
export async function startPeer(name: string, settings: Settings): Promise<Contender> {
  installPeers();
  const all = { ...settings, connections: CONNECTIONS, fanOutAtOnce: FAN_OUT_AT_ONCE };
  const child = startChild('bench/peers/main.mjs', { args: [name, JSON.stringify(all)] });
  await child.printed(/^Ready$/m);
  return { name, prepare: (batch) => child.ask({ ...batch, inputs: [] }), run: child.ask };
}

function installPeers() {
  const cwd = `${root}bench/peers`;
  const packagesOf = (file: string) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});
  const present = packagesOf(`${cwd}/node_modules/.package-lock.json`);
  const installed = Object.entries<{ version: string; optional?: boolean }>(
    packagesOf(`${cwd}/package-lock.json`),
  ).every(([path, { version, optional }]) => path === '' || optional || present[path]?.version === version);
  if (installed) return;
  console.error('Installing the peers…');
  execFileSync('npm', ['ci', '--prefix', cwd, '--no-audit', '--loglevel=error'], { stdio: ['ignore', 2, 2] });
}
