#!/usr/bin/env node
// Each command is loaded only when it runs, so that `weft check` does not wait for the server's libraries.
import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { UserError } from '../base/errors.js';
import type { CheckOptions } from './check.js';
import type { PluginOptions } from './plugins.js';
import type { RunOptions } from './run/run.js';
import type { ServeOptions } from './serve.js';
import { print } from './terminal.js';

const manifest = createRequire(import.meta.url)('../../package.json') as { version: string; description: string };
const program = new Command('weft').description(manifest.description).version(manifest.version);

const pluginOption = () =>
  new Option('--plugin <file>', 'an ES module that adds node types and reducers (repeatable)').argParser(
    (file, earlier?: string[]) => [...(earlier ?? []), file],
  );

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
  process.exitCode = 1;
}
