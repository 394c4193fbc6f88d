import { describe, expect } from 'vitest';
import { runModel, runNode } from '../support/calls.js';
import { createBase } from '../support/knowledge.js';
import { askFlow, parentFlow, setQuotas } from '../support/quotas.js';
import { test } from '../support/weft.js';

const DAY_MS = 86_400_000;
const OVER_QUOTA = { code: 'QUOTA_EXCEEDED' };
/** With the stand-in's 10 tokens in and 5 out, a call costs $2. */
const PRICES = { inputUsdPerMillion: 100_000, outputUsdPerMillion: 200_000 };

async function usage(client, filter = '', fields = 'calls') {
  return (await client.query(`{ usage${filter && `(${filter})`} { nodes { ${fields} } } }`)).usage.nodes;
}

describe('model calls a minute', () => {
  test('of calls made at once only the quota are sent, and the bucket fills evenly', async ({
    server,
    weft,
    model,
  }) => {
    model.script('ok');
    await setQuotas(weft, { modelCallsPerMinute: 2 });
    const workflow = await weft.publish(askFlow());
    const refusalsOfFive = async () =>
      (await Promise.all(Array.from({ length: 5 }, () => workflow.start().error()))).filter(Boolean);

    const refusal = { ...OVER_QUOTA, message: expect.stringMatching(/2 model calls a minute\. Try again in \d+ s/) };
    expect(await refusalsOfFive()).toMatchObject([refusal, refusal, refusal]);
    expect(model.requests).toHaveLength(2);
    server.advanceClock(30_000);
    expect(await refusalsOfFive()).toHaveLength(4);
    server.advanceClock(3_600_000);
    expect(await refusalsOfFive()).toHaveLength(3);
  });

  test('a refused attempt is retried when a call is free, and asks no fallback', async ({ server, weft, model }) => {
    model.script('ok');
    await weft.registerModel(model.model('spare'));
    await setQuotas(weft, { modelCallsPerMinute: 30 });
    const workflow = await weft.publish(
      askFlow('ask', { retry: { maxAttempts: 9, backoffMs: 1 }, fallbackModels: ['spare'] }),
    );
    await server.services.quotas.meterFor(weft.tenantId)('default', 30);
    // The bucket stays empty while the clock is behind it.
    server.advanceClock(-DAY_MS);

    const run = await workflow.start();
    await run.untilEvent('STEP_RETRYING');
    server.advanceClock(DAY_MS);

    expect(await run.output()).toEqual({ asked: true });
    expect((await run.step('ask')).durationMs).toBeGreaterThanOrEqual(DAY_MS + 2000);
    expect((await run.events()).map(({ type }) => type)).not.toContain('PROGRESS');
  });

  test('each tool round and each fallback takes a call', async ({ weft, model, tools }) => {
    tools.route('/lookup', () => ({}));
    await weft.registerTool(tools.tool('lookup', 'GET /lookup'));
    await weft.registerModel(model.model('spare'));
    await setQuotas(weft, { modelCallsPerMinute: 2 });
    model.script({ status: 500 }, { calls: [['lookup', {}]] }, 'ok');

    const { error } = await runModel(weft, { tools: ['lookup'], fallbackModels: ['spare'] });

    expect(error).toMatchObject(OVER_QUOTA);
    expect(model.requests).toHaveLength(2);
  });

  test("trials and a global base's embeddings count against the caller alone", async ({ weft, stranger, model }) => {
    model.script('ok');
    await weft.operator.registerModel(model.model('everyones'));
    const base = await createBase(weft.operator, { name: 'handbook', embeddingModel: 'everyones' });
    await base.index({ refunds: 'Refunds take a week.' });
    const { id: modelId } = await weft.registerModel(model.model('own'));
    await setQuotas(weft, { modelCallsPerMinute: 1 });
    const search = { type: 'rag', knowledgeBase: 'handbook', query: 'refunds' };

    expect((await runNode(weft, search)).error).toBeNull();
    expect((await runNode(weft, search)).error).toMatchObject(OVER_QUOTA);
    expect(await weft.mutate('modelTry', { modelId }, 'trial { error { code } }')).toEqual({
      trial: { error: OVER_QUOTA },
    });
    expect((await runNode(stranger, search)).error).toBeNull();
    expect(await usage(weft, 'groupBy: [MODEL]', 'model calls')).toEqual([{ model: 'everyones', calls: 1 }]);
  });

  test('indexing waits for the quota, and spends no attempt on it', async ({ launch, model }) => {
    const { server, weft } = await launch({ limits: { indexAttempts: 1 } });
    await weft.registerModel(model.model('default'));
    await setQuotas(weft, { modelCallsPerMinute: 60 });
    const base = await createBase(weft, { embeddingModel: 'default' });
    await server.services.quotas.meterFor(weft.tenantId)('default', 60);

    await base.index({ one: 'First.', two: 'Second.' });

    expect(await base.documents()).toMatchObject([{ status: 'INDEXED' }, { status: 'INDEXED' }]);
  });

  test('a tenant without quotas costs no query before a call', async ({ launch }) => {
    const { server, weft } = await launch({ worker: false });
    const admit = () => server.services.quotas.meterFor(weft.tenantId)('default', 1);
    await admit();

    expect(await server.countQueries(admit)).toBe(0);
  });
});

describe('a monthly budget', () => {
  test('stops calls once it is used, without a retry, until the next month', async ({ server, weft, model }) => {
    model.script('ok');
    await setQuotas(weft, { monthlyTokens: 20 });
    const workflow = await weft.publish(askFlow('ask', { retry: { maxAttempts: 3, on: ['BUDGET_EXCEEDED'] } }));
    const startNextMonth = () => {
      const now = server.services.clock.now();
      server.advanceClock(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1) - now.getTime());
    };
    startNextMonth();
    await workflow.start().output();
    server.advanceClock(27 * DAY_MS);
    await workflow.start().output();

    const run = await workflow.start();

    const message = expect.stringMatching(/tenant has used up its monthly budget of 20 tokens.* until \d{4}-\d\d-01/);
    expect(await run.error()).toMatchObject({ code: 'BUDGET_EXCEEDED', message });
    expect(await run.step('ask')).toMatchObject({ attempts: 1 });
    expect(model.requests).toHaveLength(2);
    startNextMonth();
    await workflow.start().output();
  });

  test('of a workspace stops that workspace alone, and counts an unknown price as nothing', async ({ weft, model }) => {
    model.script('ok');
    await weft.registerModel(model.model('priced', PRICES));
    await setQuotas(weft, { workspaceId: weft.workspaceId, monthlyCostUsd: 2 });
    const flow = askFlow('priced', { model: 'priced' });
    const [here, elsewhere] = [
      await weft.publish(flow),
      await weft.publish(flow, { workspaceId: await weft.createWorkspace() }),
    ];
    await elsewhere.start().output();
    await (await weft.publish(askFlow())).start().output();
    await here.start().output();

    const message = expect.stringContaining('workspace has used up its monthly budget of $2');
    expect(await here.start().error()).toMatchObject({ code: 'BUDGET_EXCEEDED', message });
    await elsewhere.start().output();
    await setQuotas(weft, { workspaceId: weft.workspaceId, monthlyCostUsd: null });
    await here.start().output();
  });
});

describe('usage', () => {
  test("counts each call once, a child's under its own workflow, and outlives it", async ({ server, weft, model }) => {
    model.script('ok');
    const child = await weft.publish(askFlow());
    const parent = await weft.publish(parentFlow());
    await Promise.all(Array.from({ length: 6 }, () => parent.start().output()));
    await server.inspect((tx) => tx.workflow.deleteMany({ where: { tenantId: weft.tenantId } }));

    expect(await usage(weft, 'groupBy: [WORKFLOW]', 'workflowId day calls inputTokens outputTokens costUsd')).toEqual([
      { workflowId: child.id, day: null, calls: 6, inputTokens: 60, outputTokens: 30, costUsd: null },
    ]);
  });

  test('is grouped, filtered and paged', async ({ server, weft, model }) => {
    model.script('ok');
    const { id: modelId } = await weft.registerModel(model.model('priced', PRICES));
    const workflow = await weft.publish(askFlow());
    server.advanceClock(DAY_MS - (server.services.clock.now().getTime() % DAY_MS));
    const days = [];
    for (let count = 0; count < 2; count++) {
      server.advanceClock(DAY_MS);
      days.push(server.services.clock.now().toISOString().slice(0, 10));
      await weft.mutate('modelTry', { modelId });
      await workflow.start().output();
    }

    expect(await usage(weft, '', 'calls costUsd knownCostUsd')).toEqual([{ calls: 4, costUsd: null, knownCostUsd: 4 }]);
    const filter = `from: "${days[1]}", to: "${days[1]}", model: "priced", groupBy: [WORKSPACE]`;
    expect(await usage(weft, filter, 'workspaceId costUsd')).toEqual([{ workspaceId: null, costUsd: 2 }]);

    const query = `query ($after: String) {
      usage(groupBy: [DAY, WORKFLOW], first: 1, after: $after) { nodes { day workflowId } pageInfo { hasNextPage endCursor } }
    }`;
    const seen = [];
    for (let page = { hasNextPage: true, endCursor: null }; page.hasNextPage;) {
      const { nodes, pageInfo } = (await weft.query(query, { after: page.endCursor })).usage;
      seen.push(...nodes);
      page = pageInfo;
    }
    expect(seen).toEqual(days.flatMap((day) => [null, workflow.id].map((workflowId) => ({ day, workflowId }))));
    for (const bad of ['from: "2026-02-30"', 'after: "a.b"']) {
      await expect(usage(weft, bad)).rejects.toMatchObject({ code: 'INPUT_INVALID' });
    }
  });

  test('is shown to its own tenant and workspace, and to the operator as totals', async ({ weft, stranger, model }) => {
    model.script('ok');
    await runModel(weft);
    const own = `tenantId: "${weft.tenantId}"`;

    expect(await usage(stranger, own)).toEqual([]);
    expect(await usage(await weft.as('admin', { workspaceId: await weft.createWorkspace() }))).toEqual([]);
    expect(await usage(await weft.as('admin', { workspaceId: weft.workspaceId }))).toEqual([{ calls: 1 }]);
    expect(await usage(weft.operator, `${own}, groupBy: [DAY]`, 'calls workflowId')).toEqual([
      { calls: 1, workflowId: null },
    ]);
    for (const inside of ['groupBy: [WORKFLOW]', 'groupBy: [MODEL]', 'workflowId: "any"', 'model: "default"']) {
      await expect(usage(weft.operator, inside)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    }
  });

  test.for(['before', 'after'])('is counted once if the connection is lost %s its commit', async (when, { launch }) => {
    const { server, weft } = await launch({ worker: false });
    const { db, quotas } = server.services;
    const book = await quotas.meterFor(weft.tenantId)('default', 1);
    const { withTenant } = db;
    const lose = () => Promise.reject(new Error('Connection lost'));
    db.withTenant = (tenantId, work) => {
      db.withTenant = withTenant;
      return withTenant(tenantId, (tx) => work(tx).then(when === 'before' ? lose : undefined)).then(lose);
    };

    book({ inputTokens: 1, outputTokens: 1, costUsd: 1 });
    await setQuotas(weft, { monthlyTokens: 100 });
    await quotas.meterFor(weft.tenantId)('default', 1);

    expect(await usage(weft)).toEqual([{ calls: 1 }]);
  });
});
