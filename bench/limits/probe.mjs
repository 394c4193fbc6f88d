// Loaded into Weft's process with `--import`. It does nothing until it is asked.
import { readFileSync, writeFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

const RESET_PEAK_RSS = '5';
let before;

function begin() {
  gc();
  writeFileSync('/proc/self/clear_refs', RESET_PEAK_RSS);
  before = process.cpuUsage();
  return {};
}

function end() {
  const { user, system } = process.cpuUsage(before);
  const [, kilobytes] = /^VmHWM:\s*(\d+)/m.exec(readFileSync('/proc/self/status', 'utf8'));
  return { cpuMs: (user + system) / 1000, peakMb: kilobytes / 1024 };
}

// A worker thread inherits the flag, and has no channel.
if (isMainThread) {
  process.on('message', ({ at }) => process.send({ begin, end }[at]()));
  process.channel.unref();
}
