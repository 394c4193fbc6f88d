// Weft, LangGraph and DBOS do the same work on one PostgreSQL. docs/performance.md has the method and the options.
import { type Contender, startPeer } from './comparison/contender.js';
import { startDatabases } from './comparison/databases.js';
import { measureTurn, type Sample } from './comparison/measure.js';
import { readOptions } from './comparison/options.js';
import { printReport } from './comparison/report.js';
import { startTool } from './comparison/tool.js';
import { startWeftContender } from './comparison/weft.js';

const options = readOptions();
const databases = await startDatabases();
// pg_ctl detaches the server, so it would outlive an interrupt. The other processes end with this one.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void stop(1));

try {
  const tool = await startTool();
  const contenders: Contender[] = [];
  for (const name of options.contenders) {
    const settings = { databaseUrl: await databases.create(name), toolUrl: tool.url };
    contenders.push(await (name === 'weft' ? startWeftContender(settings) : startPeer(name, settings)));
  }

  const samples: Sample[] = [];
  for (const row of options.rows) {
    for (let repeat = 1; repeat <= options.repeats; repeat++) {
      for (const contender of contenders) {
        const langGraphLoop = contender.name === 'langgraph' && row.work === 'loop';
        // Its two loops take as long as all else in a repeat.
        if (langGraphLoop && repeat > Math.ceil(options.repeats / 3)) continue;
        for (const variant of langGraphLoop ? [undefined, 'delta'] : [undefined]) {
          const profile = options.profile && `${options.profile}/${row.name}-${repeat}.cpuprofile`;
          const sample = await measureTurn({ databases, tool, contender, variant, row, repeat, profile });
          console.error(`${row.name}, repeat ${repeat}, ${sample.entrant}: ${(sample.ms / 1000).toFixed(2)} s`);
          samples.push(sample);
        }
      }
    }
  }
  printReport(options, databases.version, samples);
  await stop(0);
} catch (error) {
  console.error(error);
  await stop(1);
}

async function stop(code: number) {
  await databases.stop();
  process.exit(code);
}
