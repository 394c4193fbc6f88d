import { randomBytes } from 'node:crypto';
import { operator } from '../../access/actor.js';
import { authenticate } from '../../access/credentials.js';
import { createApp } from '../../app.js';
import { UserError } from '../../base/errors.js';
import { isJsonObject } from '../../base/json.js';
import { createLogger } from '../../base/log.js';
import { readInput } from '../../base/read-input.js';
import { type RequestContext, type Services, createContext } from '../../features/context.js';
import { followRun } from '../../features/runs/follow-run.js';
import { loadRunEnding, requireRun } from '../../features/runs/runs.js';
import { startRun } from '../../features/runs/start-run.js';
import { updateTenantSettings } from '../../features/tenants/settings.js';
import { createTenant } from '../../features/tenants/tenants.js';
import { createWorkflow } from '../../features/workflows/drafts.js';
import { createWorkspace } from '../../features/workspaces/workspaces.js';
import { checkWorkflow } from '../../ir/check.js';
import { hasErrors } from '../../ir/diagnostic.js';
import type { Language } from '../../ir/node-spec.js';
import { createLanguage } from '../../nodes/language.js';
import type { Extension } from '../../nodes/plugins/kit.js';
import { catalogueOf, readCapabilitiesFile } from '../capabilities-file.js';
import { printDiagnostics } from '../check.js';
import { type PluginOptions, loadPlugins, withCodeTools } from '../plugins.js';
import { readDocumentFile } from '../read-file.js';
import { registerCapabilities } from '../register.js';
import { readSettings } from '../settings.js';
import { print } from '../terminal.js';
import { askApproval } from './ask-approval.js';
import { describeEnd, describeEvent } from './describe-trace.js';
import { createPrompt } from './prompt.js';

export interface RunOptions extends PluginOptions {
  input: string;
  capabilities?: string;
  mocks?: string;
}

export async function run(path: string, options: RunOptions): Promise<void> {
  const { limits, egressAllow } = readSettings(process.env);
  const extension = await loadPlugins(options);
  const language = createLanguage({ ...extension, limits });
  const { ir, input, mocks, capabilities } = await readRequest(path, options, language, extension);

  const secretKey = randomBytes(32).toString('hex');
  const weft = await createApp({
    ...extension,
    database: { memory: true },
    secretKey,
    egressAllow,
    limits,
    log: createLogger('error'),
  });
  try {
    const ctx = await signInToNewTenant(weft.services);
    await updateTenantSettings(ctx, { codeNodesEnabled: true });
    await registerCapabilities(ctx, capabilities);
    const workspace = await createWorkspace(ctx, { name: 'Local' });
    const workflow = await createWorkflow(ctx, { workspaceId: workspace.id, ir });
    const { id } = await startRun(ctx, { workflowId: workflow.id, draft: true, input, mocks });
    weft.work();
    await attend(ctx, id);
    await report(ctx, id);
  } finally {
    await weft.close();
  }
}

/** Finds what mistakes it can before the seconds that the database takes to start. */
async function readRequest(path: string, options: RunOptions, language: Language, extension: Extension) {
  const { limits } = language;
  const input = readInput(options.input, '--input', limits);
  const file = await readDocumentFile(path, limits);
  const mocks = options.mocks ? (await readDocumentFile(options.mocks, limits)).value : {};
  if (!isJsonObject(mocks)) throw new UserError('INPUT_INVALID', `${options.mocks} must hold results by node id.`);
  const capabilities = options.capabilities
    ? await readCapabilitiesFile(options.capabilities, limits)
    : { models: [], tools: [], connections: [], knowledgeBases: [] };

  const diagnostics = checkWorkflow(file.value, language, {
    catalogue: withCodeTools(catalogueOf(capabilities), extension),
    mocked: new Set(Object.keys(mocks)),
  });
  printDiagnostics(process.stderr, file, diagnostics);
  if (hasErrors(diagnostics)) throw new UserError('IR_INVALID', `${path} has errors, so it was not run.`);
  return { ir: file.value, input, mocks, capabilities };
}

async function signInToNewTenant(services: Services): Promise<RequestContext> {
  const { adminKey } = await createTenant(createContext(services, operator), { slug: 'local', name: 'Local' });
  return createContext(services, await authenticate(services, `Bearer ${adminKey}`));
}

/** Asks only while the whole run waits, so no trace cuts into a question, and the questions' order is fixed. */
async function attend(ctx: RequestContext, runId: string): Promise<void> {
  const prompt = createPrompt();
  try {
    for await (const event of await followRun(ctx, { runId })) {
      print(process.stderr, ...(await describeEvent(ctx, event)));
      if (event.type === 'RUN_WAITING') await askApproval(ctx, runId, prompt);
    }
  } finally {
    prompt.close();
  }
}

async function report(ctx: RequestContext, runId: string): Promise<void> {
  const finished = await ctx.transaction((tx) => requireRun(ctx, tx, runId, 'read'));
  const { output, error } = await loadRunEnding(ctx, finished);
  print(process.stderr, ...describeEnd(finished, error));
  if (finished.status === 'COMPLETED') process.stdout.write(`${JSON.stringify(output, null, 2)}\n`);
  else process.exitCode = 1;
}
