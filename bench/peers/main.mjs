// A peer's process. It runs each batch that it is sent, and answers with the outputs and the times.
import { Agent, request } from 'undici';
import { timeRuns } from './drive.mjs';

const [name, json] = process.argv.slice(2);
const settings = JSON.parse(json);

// The client that Weft calls tools with, and like Weft's it keeps its connections open.
const dispatcher = new Agent();
async function increment(value) {
  const headers = { 'content-type': 'application/json' };
  const body = JSON.stringify({ value });
  const response = await request(settings.toolUrl, { method: 'POST', headers, body, dispatcher });
  return (await response.body.json()).value;
}

const { start } = await import(`./${name}.mjs`);
const builders = await start({ ...settings, increment });
const built = new Map();

async function runBatch({ work, variant, size, inputs, atOnce }) {
  const key = `${work} ${variant} ${size}`;
  if (!built.has(key)) built.set(key, builders[work](size, variant));
  const before = process.cpuUsage();
  const timed = await timeRuns(inputs, atOnce, built.get(key));
  const { user, system } = process.cpuUsage(before);
  process.send({ ...timed, cpuMs: (user + system) / 1000 });
}

process.on('message', (batch) => void runBatch(batch));
console.log('Ready');
