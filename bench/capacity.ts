// What waiting runs and busy runs cost a real process. With a number as its argument, it runs at that fraction of the size.
import { measureBusyWorker } from './capacity/busy-worker.js';
import { startDeployment } from './capacity/deployment.js';
import { measureWaitingRuns } from './capacity/waiting-runs.js';

const scale = Number(process.argv[2] ?? 1);
if (!(scale > 0 && scale <= 1)) throw new Error('The size must be a fraction above 0 and up to 1, such as 0.02.');

const cases = [
  { title: 'runs call a model on one worker', size: 500, measure: measureBusyWorker },
  { title: 'runs wait for approval', size: 10_000, measure: measureWaitingRuns },
];

for (const { title, size, measure } of cases) {
  const count = Math.ceil(size * scale);
  console.log(`\n${count} ${title}`);
  const deployment = await startDeployment();
  const { figures, complaints } = await measure(deployment, count).finally(() => deployment.stop());

  const logged = { name: 'Warnings and errors logged', value: complaints.length, below: 1 };
  for (const { name, value, below } of [...figures, logged]) {
    const missed = below !== undefined && !(value < below);
    if (missed) process.exitCode = 1;
    const verdict = below === undefined ? '' : missed ? `MISSED: must be below ${below}` : 'ok';
    console.log(`  ${name.padEnd(42)}${String(Math.round(value * 10) / 10).padStart(8)}  ${verdict}`);
  }
  for (const line of complaints.slice(0, 3)) console.log(line);
}
