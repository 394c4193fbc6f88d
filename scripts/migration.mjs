// Compares prisma/schema.prisma with what the migrations build, using Prisma's schema engine as WebAssembly.
// It sees tables, columns, keys and plain indexes, but no policies, functions or partial indexes.
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PGlite } from '@electric-sql/pglite';
import { vector } from '@electric-sql/pglite-pgvector';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import { Command } from 'commander';
import { PrismaPGlite } from 'pglite-prisma-adapter';

const BY_HAND = '-- Written by hand from here on.\n';

const program = new Command('migration').option(
  '--prisma <directory>',
  'where schema.prisma and migrations/ are',
  fileURLToPath(new URL('../prisma', import.meta.url)),
);
const inPrisma = (...parts) => join(program.opts().prisma, ...parts);
const fileOf = (name) => inPrisma('migrations', name, 'migration.sql');

function listMigrations() {
  return readdirSync(inPrisma('migrations'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .toSorted();
}

async function loadSchemaEngine() {
  const wasm = readFileSync(new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm')));
  const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': bindings });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  return bindings.SchemaEngine;
}

/** The SQL that leads from these migrations to the schema, which is empty if they agree. */
async function missingAfter(migrations) {
  const path = inPrisma('schema.prisma');
  const files = [{ path, content: readFileSync(path, 'utf8') }];
  const pglite = new PGlite({ extensions: { vector } });
  try {
    for (const name of migrations) await pglite.exec(readFileSync(fileOf(name), 'utf8'));
    const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(pglite));
    const SchemaEngine = await loadSchemaEngine();
    const engine = await SchemaEngine.new({ datamodels: [[path, files[0].content]] }, () => {}, adapter);
    const { exitCode, stdout } = await engine.diff({
      from: { tag: 'schemaDatasource', files, configDir: '.' },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? '' : `${stdout.trim()}\n\n`;
  } finally {
    await pglite.close();
  }
}

program
  .command('check')
  .description('fail if the schema has changes that no migration makes')
  .action(async () => {
    const missing = await missingAfter(listMigrations());
    if (missing)
      program.error(`${missing}No migration makes these changes. Run: node scripts/migration.mjs write NAME`);
  });

program
  .command('write <name>')
  .description('write the next migration')
  .action(async (name) => {
    const migrations = listMigrations();
    const next = `${String(migrations.length + 1).padStart(4, '0')}_${name}`;
    const missing = await missingAfter(migrations);
    mkdirSync(inPrisma('migrations', next));
    writeFileSync(fileOf(next), missing + BY_HAND);
    console.log(`Wrote ${fileOf(next)}. For each new table, add: CALL confine_to_tenant('table');`);
  });

program
  .command('rewrite')
  .description('write the newest migration again, keeping its hand-written part; only before it is released')
  .action(async () => {
    const migrations = listMigrations();
    const file = fileOf(migrations.at(-1));
    const old = readFileSync(file, 'utf8');
    if (!old.includes(BY_HAND)) program.error(`${file} lacks the line "${BY_HAND.trim()}"`);
    writeFileSync(file, (await missingAfter(migrations.slice(0, -1))) + old.slice(old.indexOf(BY_HAND)));
  });

await program.parseAsync();
