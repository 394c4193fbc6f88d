// How costs grow with stored history, subscribers and the size of a run. docs/performance.md has the method.
import { parseArgs } from 'node:util';
import { cleanUp } from './deployment.js';
import { printFigure } from './figure.js';
import { measureFirstEvent } from './first-event.js';
import { measureHistory } from './history.js';
import { measureMemory } from './memory.js';
import { measureSizes } from './sizes.js';
import { measureSubscribers } from './subscribers.js';

const parts = {
  history: measureHistory,
  subscribers: measureSubscribers,
  'first-event': measureFirstEvent,
  memory: measureMemory,
  sizes: measureSizes,
};
const names = Object.keys(parts);

const { values } = parseArgs({
  options: { only: { type: 'string', multiple: true, default: names }, scale: { type: 'string', default: '1' } },
});
const unknown = values.only.find((name) => !names.includes(name));
if (unknown !== undefined) throw new Error(`--only takes one of ${names.join(', ')}, and not "${unknown}".`);
const scale = Number(values.scale);
if (!(scale > 0 && scale <= 1)) throw new Error('--scale must be a fraction above 0 and up to 1, such as 0.1.');

// pg_ctl detaches the server, so it would outlive an interrupt.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void cleanUp().finally(() => process.exit(1)));

for (const name of values.only) {
  console.log(`\n${name}`);
  try {
    for await (const figure of parts[name](scale)) if (!printFigure(figure)) process.exitCode = 1;
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  await cleanUp();
}
process.exit();
