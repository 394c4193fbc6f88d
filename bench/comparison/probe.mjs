// Loaded into Weft's process with `--import`. It does nothing until it is asked.
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { isMainThread } from 'node:worker_threads';

let session;
let before;

async function begin(profile) {
  if (profile) {
    session = new Session();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.start');
  }
  before = process.cpuUsage();
  return {};
}

async function end(profile) {
  const { user, system } = process.cpuUsage(before);
  if (profile) {
    writeFileSync(profile, JSON.stringify((await session.post('Profiler.stop')).profile));
    session.disconnect();
  }
  return { cpuMs: (user + system) / 1000 };
}

// A worker thread inherits the flag, and has no channel.
if (isMainThread) {
  process.on('message', ({ at, profile }) => void { begin, end }[at](profile).then((answer) => process.send(answer)));
  process.channel.unref();
}
