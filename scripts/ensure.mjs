// Brings a clone up to a stage (generate or build), installing first and redoing only what is out of date.
// It runs before anything is installed, so it imports nothing but Node's own modules.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const stamps = 'node_modules/.cache/weft';
const codegen = [process.execPath, 'node_modules/@graphql-codegen/cli/esm/bin.js', '--silent'];
const vite = [process.execPath, 'node_modules/vite/bin/vite.js', 'build'];
const explorer = 'src/console/explorer/graphiql';
const consoleSources = () => filesIn('src/console').filter((file) => !file.includes('generated'));

function install() {
  if (isInstalled()) return;
  // No dependency needs its script, and our own `prepare` is this one. `npm pack --dry-run` hands its flag down to here.
  const flags = ['--ignore-scripts', '--no-dry-run', '--no-save', '--include=dev', '--no-audit'];
  // Several packages ask for Node 22 and work on 20, and their warnings would bury everything else.
  run('Installing packages', ['npm', 'install', ...flags, '--loglevel=error']);
}

function generate() {
  install();
  refresh('prisma', ['prisma/schema.prisma', 'scripts/generate-prisma.mjs'], 'src/db/generated', () => {
    run('Generating the database client', [process.execPath, 'scripts/generate-prisma.mjs']);
  });
  refresh('graphql', ['schema.graphql', 'codegen.ts'], 'src/api/generated', () => {
    run('Generating the resolver types', codegen);
  });
  refresh('operations', ['schema.graphql', ...consoleSources()], 'src/console/generated', () => {
    run("Generating the console's types", [...codegen, '--config', 'src/console/codegen.ts']);
  });
}

function build() {
  generate();
  const serverSources = filesIn('src').filter((file) => !file.startsWith(join('src', 'console')));
  refresh('build', [...serverSources, 'tsconfig.json', 'scripts/ensure.mjs'], 'dist/cli', () => {
    // tsc leaves the output of a deleted source behind, and it would be packed.
    const outputs = existsSync('dist') ? readdirSync('dist') : [];
    for (const name of outputs)
      if (!['console', 'explorer'].includes(name)) rmSync(join('dist', name), { recursive: true });
    run('Building', [process.execPath, 'node_modules/typescript/bin/tsc', '--noCheck']);
    chmodSync('dist/cli/main.js', 0o755);
    writeFileSync('dist/ir.schema.json', execFileSync(process.execPath, ['dist/cli/main.js', 'schema']));
  });
  refresh('console', ['src/console'], 'dist/console', () => {
    run('Building the console', [...vite, 'src/console']);
  });
  // It is slow to bundle, so it is stamped with only those files of the console that it takes.
  const borrowed = ['api/credential.ts', 'shell/weft.svg', 'vite.config.ts'].map((file) => join('src/console', file));
  refresh('explorer', [explorer, ...borrowed], 'dist/explorer', () => {
    run('Building the API explorer', [...vite, explorer]);
  });
}

function isInstalled() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(record)) return false;
  const [wanted, present] = ['package-lock.json', record].map(
    (file) => JSON.parse(readFileSync(file, 'utf8')).packages,
  );
  return Object.entries(wanted).every(
    ([path, { version, optional }]) => path === '' || optional || present[path]?.version === version,
  );
}

/** Calls `make` unless `output` was made from these very sources and packages. */
function refresh(name, sources, output, make) {
  const hash = createHash('sha256');
  for (const file of ['package-lock.json', ...sources].flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  const digest = hash.digest('hex');
  const stamp = join(stamps, name);
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  make();
  mkdirSync(stamps, { recursive: true });
  writeFileSync(stamp, digest);
}

function filesIn(path) {
  return statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesIn(join(path, name))) : [path];
}

/** Everything goes to standard error, so that the command that follows has standard output to itself. */
function run(title, [command, ...args]) {
  console.error(`${title}…`);
  const { status, error } = spawnSync(command, args, { stdio: ['ignore', 2, 2] });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
({ generate, build })[process.argv[2]]();
