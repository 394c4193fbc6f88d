#!/usr/bin/env node
// Each command is loaded only when it runs, so that `weft check` does not wait for the server's libraries.
import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { UserError } from '../base/errors.js';
import type { BackupOptions } from './backup/backup.js';
import type { RestoreOptions } from './backup/restore.js';
import type { CheckOptions } from './check.js';
import type { PluginOptions } from './plugins.js';
import type { ExportOptions } from './remote/export.js';
import type { PushOptions } from './remote/push.js';
import type { SendOptions } from './remote/send-file.js';
import type { RunOptions } from './run/run.js';
import type { ServeOptions } from './serve.js';
import { print } from './terminal.js';
import type { TestOptions } from './test/test.js';

const manifest = createRequire(import.meta.url)('../../package.json') as { version: string; description: string };
const program = new Command('weft').description(manifest.description).version(manifest.version);
// After a command's name, --version is that command's own.
program.enablePositionalOptions();

const repeatable = (flags: string, description: string) =>
  new Option(flags, `${description} (repeatable)`).argParser((one, earlier?: string[]) => [...(earlier ?? []), one]);
const pluginOption = () => repeatable('--plugin <file>', 'an ES module that adds node types and reducers');

const remoteCommand = (name: string, description: string) =>
  program
    .command(name)
    .description(`${description}, on the server at WEFT_URL with WEFT_API_KEY`)
    .option('--workspace <name>', 'by default WEFT_WORKSPACE, or the only one that the key reaches');
const sendingCommand = (name: string, description: string) =>
  remoteCommand(name, description)
    .argument('<file>', 'a workflow or a bundle, as JSON or YAML, or a Dify export')
    .addOption(repeatable('--map <kind:from=to>', 'give a capability or a workflow another name'))
    .option('--keep-children', "use the workspace's own children where they differ from the bundle's")
    .option('--preview', 'say what would happen, and change nothing');

program
  .command('serve')
  .description('Serve the API and run workflows')
  .option('--no-worker', 'leave the runs to `weft worker` processes')
  .addOption(new Option('--demo', 'add a demo tenant with example workflows').conflicts('worker'))
  .addOption(pluginOption())
  .action(async (options: ServeOptions) => (await import('./serve.js')).serve(options));

program
  .command('worker')
  .description('Run workflows, and serve no API')
  .addOption(pluginOption())
  .action(async (options: PluginOptions) => (await import('./worker.js')).worker(options));

program
  .command('migrate')
  .description('Bring the database up to date')
  .action(async () => (await import('./migrate.js')).migrate());

program
  .command('backup')
  .description('Write the whole database, as it is at one moment, to a file')
  .argument('<file>', 'a file that does not exist yet')
  .option('--final', 'the embedded database is moving: let no Weft start on it again')
  .action(async (file: string, options: BackupOptions) => (await import('./backup/backup.js')).backup(file, options));

program
  .command('restore')
  .description('Fill an empty database from a backup')
  .argument('<file>', 'what `weft backup` wrote')
  .option('--key-lost', 'go on without the key that its secrets are encrypted under')
  .action(async (file: string, options: RestoreOptions) =>
    (await import('./backup/restore.js')).restore(file, options),
  );

program
  .command('rotate-key')
  .description('Encrypt every stored secret under WEFT_SECRET_KEY, or under a new generated key if it is unset')
  .action(async () => (await import('./rotate-key.js')).rotateKey());

program
  .command('admin-key')
  .description('Print a new admin key for a tenant that has lost its own')
  .argument('<slug>', "the tenant's slug")
  .action(async (slug: string) => (await import('./admin-key.js')).adminKey(slug));

program
  .command('check')
  .description('Find the mistakes in a workflow file')
  .argument('<file>', 'a workflow, as JSON or YAML')
  .option('--capabilities <file>', 'also check the models and tools that it names against this file')
  .addOption(pluginOption())
  .action(async (file: string, options: CheckOptions) => (await import('./check.js')).check(file, options));

program
  .command('run')
  .description('Run a workflow file once, on a throwaway database')
  .argument('<file>', 'a workflow, as JSON or YAML')
  .option('--input <json>', "the run's input", '{}')
  .option('--capabilities <file>', 'models and tools to register')
  .option('--mocks <file>', 'results by node id, to use instead of calls and approvals')
  .addOption(pluginOption())
  .action(async (file: string, options: RunOptions) => (await import('./run/run.js')).run(file, options));

program
  .command('test')
  .description("Run workflows' cases from files, with no database and no call")
  .argument('<files...>', 'bundles, or workflows with their cases beside them in NAME.cases.json or .yaml')
  .option('--cases <file>', 'the cases of the one workflow, if they are elsewhere')
  .option('--name <text>', 'only the cases with this in their name')
  .option('--require-coverage', 'also fail if no case takes some branch')
  .addOption(pluginOption())
  .action(async (files: string[], options: TestOptions) => (await import('./test/test.js')).test(files, options));

remoteCommand('export', 'Write a workflow with its children, cases and needs as a bundle')
  .argument('<key>', "the workflow's key")
  .option('--version <version>', 'draft, live or a number', 'draft')
  .option('--out <file>', 'instead of standard output')
  .option('--yaml', 'instead of JSON, as is the default for a file named so')
  .action(async (key: string, options: ExportOptions) =>
    (await import('./remote/export.js')).exportBundle(key, options),
  );

sendingCommand('import', 'Make a draft from a file')
  .option('--replace', 'overwrite the draft and the cases of a workflow with the same key')
  .action(async (file: string, options: SendOptions) => {
    await (await import('./remote/send-file.js')).sendFile(file, options);
  });

sendingCommand('push', "Make a file its workflow's draft, and fail if it has errors")
  .option('--publish', 'also publish it, unless it is live already')
  .option('--version <version>', 'the number to publish it under')
  .option('--notes <text>', 'what changed')
  .action(async (file: string, options: PushOptions) => (await import('./remote/push.js')).push(file, options));

program
  .command('schema')
  .description('Print the JSON Schema of a workflow file, for editors')
  .addOption(pluginOption())
  .action(async (options: PluginOptions) => (await import('./schema.js')).schema(options));

try {
  await program.parseAsync();
} catch (error) {
  // Anything else is a fault of Weft's, and keeps its stack.
  if (!(error instanceof UserError)) throw error;
  print(process.stderr, `weft: ${error.message}`);
  process.exitCode = error.code === 'SERVER_UNAVAILABLE' ? 2 : 1;
}
