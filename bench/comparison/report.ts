import { availableParallelism, cpus } from 'node:os';
import type { Sample } from './measure.js';
import type { Options } from './options.js';
import { DOCUMENT_BYTES, type Goal, type Row } from './rows.js';
import { ratioOf, show, type Spread, spreadOf } from './spread.js';

const TITLES = { weft: 'Weft', langgraph: 'LangGraph', 'langgraph-delta': 'LangGraph, DeltaChannel', dbos: 'DBOS' };
const MB = 1_000_000;
/** One copy of the document, with room for PostgreSQL's headers and indexes and for the steps. */
const ONE_COPY = 1.25;
/** Up to a twentieth slower counts as level. */
const LEVEL = 0.95;

/** Prints Markdown. */
export function printReport({ rows, scale, profile }: Options, postgresVersion: string, samples: Sample[]) {
  const of = (row: Row, entrant: string) => samples.filter((one) => one.row === row.name && one.entrant === entrant);

  const figures = rows.flatMap((row) =>
    Object.entries(TITLES).flatMap(([entrant, title]) => {
      const own = of(row, entrant);
      const cell = (read: (sample: Sample) => number, unit = '') => show(spreadOf(own.map(read)), unit);
      if (own.length === 0) return [];
      return [
        [
          row.title,
          title,
          own.length,
          row.atOnce > 1 ? cell(({ msPerRun }) => 1000 / msPerRun, ' runs/s') : cell(({ msPerRun }) => msPerRun, ' ms'),
          cell(({ walBytes }) => walBytes / MB),
          cell(({ storedBytes }) => storedBytes / MB),
          cell(({ cpuMs }) => cpuMs),
          cell(({ postgresCpuMs }) => postgresCpuMs),
        ],
      ];
    }),
  );
  const verdicts = rows.flatMap((row) =>
    comparisons(row, (entrant, measure) => spreadOf(of(row, entrant).map((sample) => sample[measure])))
      .filter(({ ratio }) => ratio)
      .map(({ title, ratio, target, aim }) => [row.title, title, show(ratio, '×'), target, aim]),
  );

  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, PostgreSQL ${postgresVersion}.`,
  );
  console.log('A figure is the median of the repeats, with the least and the greatest. Bytes and CPU are for one run.');
  if (scale < 1) console.log(`This is ${scale} of the full size, which the targets are not meant for.`);
  if (profile) console.log(`Weft was slowed by its profiler, whose files are in ${profile}.`);
  const columns = ['Repeats', 'Speed', 'WAL (MB)', 'Stored (MB)', 'Process CPU (ms)', 'PostgreSQL CPU (ms)'];
  printTable(['Work', 'Contender', ...columns], figures);
  if (verdicts.length > 0) printTable(['Work', 'Measure of Weft', 'Ratio', 'Target', 'Aim'], verdicts);
}

function comparisons(row: Row, read: (entrant: string, measure: 'msPerRun' | 'walBytes') => Spread | undefined) {
  const against = (peer: string, measure: 'msPerRun' | 'walBytes' = 'msPerRun') =>
    ratioOf(read(peer, measure), read('weft', measure));
  const verdict = (goal: string, met: boolean) => `${goal}: ${met ? 'met' : '**missed**'}`;
  const toGoal = (title: string, ratio: Spread | undefined, { target, aim }: Goal) => ({
    title,
    ratio,
    target: verdict(`${target}×`, ratio?.median >= target),
    aim: verdict(`${aim}×`, ratio?.median >= aim),
  });
  const toPeer = (title: string, ratio: Spread | undefined, ahead = false) => ({
    title,
    ratio,
    target: ahead ? verdict('Ahead', ratio?.median > 1) : verdict('Level', ratio?.median >= LEVEL),
    aim: '',
  });

  const all = [
    toGoal('Faster than LangGraph', against('langgraph'), row.time),
    toPeer('Faster than LangGraph with DeltaChannel', against('langgraph-delta'), true),
    toPeer('Faster than DBOS', against('dbos'), row.aheadOfDbos),
  ];
  if (row.bytes) all.push(toGoal('Less WAL than LangGraph', against('langgraph', 'walBytes'), row.bytes));
  if (row.work === 'document') {
    const ratio = ratioOf(read('weft', 'walBytes'), spreadOf([DOCUMENT_BYTES]));
    const target = verdict('Stored once', ratio?.median < ONE_COPY);
    all.push({ title: 'WAL over the size of the document', ratio, target, aim: '' });
  }
  return all;
}

function printTable(header: string[], lines: (string | number)[][]) {
  console.log();
  for (const cells of [header, header.map(() => '---'), ...lines]) console.log(`| ${cells.join(' | ')} |`);
}
