// A Weft that stops at each fault point until the test that forked it says to go on.
import { createApp } from '../../dist/app.js';

const waiting = new Map();
let serial = 0;

const weft = await createApp({
  ...JSON.parse(process.argv[2]),
  onFaultPoint: (point, runId) =>
    new Promise((resolve) => {
      waiting.set(++serial, resolve);
      process.send({ serial, point, runId });
    }),
});

process.on('message', (message) => (message === 'work' ? weft.work({ upkeep: false }) : waiting.get(message)()));
process.on('SIGTERM', () => void weft.close().then(() => process.exit(0)));
process.on('disconnect', () => process.exit(1));
console.log(`Listening on ${await weft.listen({ host: '127.0.0.1', port: 0 })}`);
