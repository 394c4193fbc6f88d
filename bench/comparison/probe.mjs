// Loaded into Weft's process with `--import`. It does nothing until it is asked.
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';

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
if (process.channel) {
  process.on('message', async ({ at, profile }) => process.send(await { begin, end }[at](profile)));
  process.channel.unref();
}
