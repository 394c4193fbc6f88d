import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultLimits, settingOf } from '../../src/base/limits.js';
import { startInMemory } from '../../src/db/embedded/start-pglite.js';
import * as library from '../../src/index.js';
import { root, runWeft } from '../support/process.js';

const matches = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, name]) => name);

/** The names that programs and scripts use, apart from GraphQL's: commands, flags, settings and exports. */
export async function surface(): Promise<string[]> {
  // From the code, since the manual could go on listing a setting that nothing reads.
  const declared = matches(readFileSync(join(root, 'src/cli/settings.ts'), 'utf8'), /^ +([A-Z]+_[A-Z_]+):/gm);
  const settings = [...declared, ...Object.keys(defaultLimits).map(settingOf)].map((name) => `setting ${name}`);
  const exported = Object.keys(library).map((name) => `export ${name}`);
  return [...new Set([...(await commandsOf([])), ...settings, ...exported])];
}

async function commandsOf(words: string[]): Promise<string[]> {
  const [options, commands = ''] = (await runWeft([...words, '--help'])).stdout.split('\nCommands:\n');
  const command = ['weft', ...words].join(' ');
  const found = [command, ...matches(options, /^ {2}(--[\w-]+)/gm).map((flag) => `${command} ${flag}`)];
  for (const name of matches(commands, /^ {2}(?!help )([\w-]+)/gm)) found.push(...(await commandsOf([...words, name])));
  return found;
}

/** The major version of the embedded PostgreSQL. It opens no data directory of another. */
export async function embeddedVersion(): Promise<number> {
  const pglite = await startInMemory();
  const { rows } = await pglite.query<{ server_version_num: string }>('SHOW server_version_num');
  await pglite.close();
  return Math.floor(Number(rows[0].server_version_num) / 10_000);
}
