import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { rowsAt } from './rows.js';

const CONTENDERS = ['weft', 'langgraph', 'dbos'];

export type Options = ReturnType<typeof readOptions>;

export function readOptions() {
  const { values } = parseArgs({
    options: {
      only: { type: 'string', multiple: true },
      row: { type: 'string', multiple: true },
      repeats: { type: 'string', default: '3' },
      scale: { type: 'string', default: '1' },
      profile: { type: 'string' },
    },
  });
  const repeats = Number(values.repeats);
  if (!Number.isInteger(repeats) || repeats < 1) throw new Error('--repeats must be a whole number from 1.');
  const scale = Number(values.scale);
  if (!(scale > 0 && scale <= 1)) throw new Error('--scale must be a fraction above 0 and up to 1, such as 0.1.');

  const rows = rowsAt(scale);
  const names = rows.map(({ name }) => name);
  const chosenRows = choose('--row', names, values.row);
  const contenders = choose('--only', CONTENDERS, values.only);
  const profile = values.profile && resolve(values.profile);
  if (profile) mkdirSync(profile, { recursive: true });
  return { contenders, rows: rows.filter(({ name }) => chosenRows.includes(name)), repeats, scale, profile };
}

function choose(flag: string, known: string[], given = known) {
  const unknown = given.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`${flag} takes one of ${known.join(', ')}, and not "${unknown}".`);
  return known.filter((name) => given.includes(name));
}
