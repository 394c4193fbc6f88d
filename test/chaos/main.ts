import { randomInt } from 'node:crypto';
import { InvalidArgumentError, program } from 'commander';
import { runChaos } from './chaos.js';
import { report } from './report.js';

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

const { runs, seed } = program
  .name('npm run chaos --')
  .option('--runs <count>', 'how many runs to start', wholeNumber, 2000)
  .option('--seed <number>', 'chooses the runs and the faults', wholeNumber, randomInt(1, 1_000_000))
  .parse()
  .opts();

const began = performance.now();
const seconds = () => Math.round((performance.now() - began) / 1000);
console.log(`${runs} runs, with the seed ${seed}`);

const evidence = await runChaos({ runs, seed, atOnce: 100, onFault: (line) => console.log(`${seconds()} s: ${line}`) });

const { text, passed } = report(evidence);
console.log(`\n${text}\n\n${passed ? 'Passed' : 'Failed'} in ${seconds()} seconds`);
process.exitCode = passed ? 0 : 1;
