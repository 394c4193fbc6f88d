import { spawn } from 'node:child_process';
import { delimiter } from 'node:path';
import { fencesIn, readPage } from '../support/manual.js';
import { cleanEnv, root, watch } from '../support/process.js';

const blocks = fencesIn(readPage('docs/install.md')).map(({ text }) => text);

/** The one block of code in docs/install.md that holds this text. */
export function blockWith(text: string) {
  const found = blocks.filter((code) => code.includes(text));
  if (found.length !== 1) throw new Error(`docs/install.md has ${found.length} blocks with ${text}.`);
  return found[0];
}

/** Without what npm and Vitest add for this checkout, whose packages would hide one that an install lacks. */
function strangersEnv() {
  const added = /^(npm_(package_|lifecycle_|config_local_prefix$)|INIT_CWD$|NODE_ENV$|NODE_PATH$|VITEST)/;
  const inherited = Object.entries(cleanEnv()).filter(([name]) => !added.test(name));
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  // If an install lacks the command, npx must not fetch whatever has that name.
  return { ...Object.fromEntries(inherited), PATH: folders.join(delimiter), npm_config_yes: 'false' };
}

/** Types commands into a shell. As in a terminal, `interrupt` signals every process that they started. */
export function type(commands: string, cwd: string, env = {}) {
  const child = spawn('sh', ['-ec', commands], { cwd, env: { ...strangersEnv(), ...env }, detached: true });
  child.stdin.end();
  const shell = watch(child);
  let ended = false;
  void shell.exited.then(() => (ended = true));
  return {
    ...shell,
    interrupt() {
      if (!ended) process.kill(-child.pid!, 'SIGINT');
      return shell.exited;
    },
  };
}

/** Gives what the commands print, and throws if one fails. */
export async function outputOf(commands: string, cwd: string, env = {}) {
  const { code, stdout, stderr } = await type(commands, cwd, env).exited;
  if (code !== 0) throw new Error(`${commands}\nended with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** Makes a first tenant as the manual does, and gives its admin key. */
export async function createFirstTenant(url: string, operatorKey: string) {
  const answer = await outputOf(blockWith('tenantCreate'), root, { WEFT: url, WEFT_OPERATOR_KEY: operatorKey });
  return JSON.parse(answer).data.tenantCreate.adminKey;
}

/** Publishes a workflow in a new workspace, and runs it to its end. */
export async function publishAndRun(client, ir, input) {
  const { workspace } = await client.mutate('workspaceCreate', { name: ir.id }, 'workspace { id }');
  const { workflow } = await client.mutate('workflowCreate', { workspaceId: workspace.id, ir }, 'workflow { id }');
  await client.mutate('workflowPublish', { workflowId: workflow.id });
  const start = { workflowId: workflow.id, input, waitMs: 60_000 };
  const { run } = await client.mutate('runStart', start, 'run { status output error { message } }');
  return run;
}
