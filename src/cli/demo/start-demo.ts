import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startShop } from '../../../examples/shop/shop.js';
import type { App } from '../../app.js';
import type { JsonObject } from '../../base/json.js';
import { defaultLimits } from '../../base/limits.js';
import type { RequestContext } from '../../features/context.js';
import { createWorkflow } from '../../features/workflows/drafts.js';
import { publishWorkflow } from '../../features/releases/publish.js';
import { createWorkspace } from '../../features/workspaces/workspaces.js';
import { readCapabilitiesFile } from '../capabilities-file.js';
import { readDocumentFile } from '../read-file.js';
import { registerCapabilities } from '../register.js';
import type { DemoModel, Settings } from '../settings.js';
import { type DemoMembers, holdMembers } from './hold-members.js';
import { signInToDemo } from './sign-in.js';

const WORKSPACE = 'Examples';

export interface Demo {
  key: string;
  members: DemoMembers;
  workspaceId: string;
  shopUrl: string;
  /** Each with the input of a `runStart` that runs it. */
  examples: { title: string; start: JsonObject }[];
  close(): Promise<void>;
}

/** Makes whatever part of the demo is missing, so it also mends a first start that was cut short. */
export async function startDemo({ services }: App, { dataDir }: Settings, model?: DemoModel): Promise<Demo> {
  const { ctx, key } = await signInToDemo(services, join(dataDir, 'demo.key'));
  const workspace =
    (await ctx.transaction((tx) => tx.workspace.findFirst({ where: { name: WORKSPACE } }))) ??
    (await createWorkspace(ctx, { name: WORKSPACE }));

  const shop = await startShop();
  try {
    await connect(ctx, shop.url, model);
    const [members, examples] = await Promise.all([
      holdMembers(ctx, join(dataDir, 'demo.password')),
      holdExamples(ctx, workspace.id, model !== undefined),
    ]);
    return { key, members, workspaceId: workspace.id, shopUrl: shop.url, examples, close: () => shop.close() };
  } catch (error) {
    await shop.close();
    throw error;
  }
}

/** The shop's port and the environment's model may both differ from the last start's. */
async function connect(ctx: RequestContext, shopUrl: string, model?: DemoModel): Promise<void> {
  const file = await readCapabilitiesFile(pathOf('capabilities.json'), defaultLimits);
  const tools = file.tools.map(({ http, ...tool }) => ({
    ...tool,
    http: { ...http, url: http.url.replace(new URL(http.url).origin, shopUrl) },
  }));
  const models = model ? [{ name: 'default', provider: 'OPENAI_COMPATIBLE' as const, ...model }] : [];

  const replaced = [
    ...tools.map(({ name }) => ({ kind: 'tool', name })),
    ...models.map(({ name }) => ({ kind: 'model', name })),
  ];
  await ctx.transaction((tx) => tx.capability.deleteMany({ where: { tenantId: ctx.actor.tenantId, OR: replaced } }));
  await registerCapabilities(ctx, { models, tools, knowledgeBases: [], connections: [] });
}

async function holdExamples(ctx: RequestContext, workspaceId: string, hasModel: boolean): Promise<Demo['examples']> {
  const expense = await holdWorkflow(ctx, workspaceId, 'expense-approval.json', { publish: true });
  const refund = await holdWorkflow(ctx, workspaceId, 'order-refund.json', { publish: hasModel });
  const refundStart = { workflowId: refund.id, input: { orderId: 'A-1001' } };
  return [
    {
      title: 'Claim expenses. Above 200 in all, the run waits for two approvals',
      start: { workflowId: expense.id, input: { items: [{ amount: 42 }, { amount: 90, receipt: 'R-1' }] } },
    },
    hasModel
      ? { title: 'Refund an order', start: { ...refundStart, draft: !refund.live } }
      : {
          title: "Refund an order, with the model's answer mocked. Start with OPENAI_API_KEY set to ask a real one",
          start: { ...refundStart, draft: true, mocks: { rate_risk: { output: 'low' } } },
        },
  ];
}

async function holdWorkflow(ctx: RequestContext, workspaceId: string, file: string, { publish }: { publish: boolean }) {
  const ir = (await readDocumentFile(pathOf(file), defaultLimits)).value as JsonObject & { id: string };
  const { id, liveVersionId, draftRevision } =
    (await ctx.transaction((tx) => tx.workflow.findFirst({ where: { workspaceId, key: ir.id } }))) ??
    (await createWorkflow(ctx, { workspaceId, ir }));

  // A draft that someone has edited is theirs to publish.
  const due = publish && liveVersionId === null && draftRevision === 1;
  if (due) await publishWorkflow(ctx, { workflowId: id });
  return { id, live: due || liveVersionId !== null };
}

function pathOf(example: string): string {
  return fileURLToPath(new URL(`../../../examples/${example}`, import.meta.url));
}
