import { describe, expect } from 'vitest';
import { stringify } from 'yaml';
import { calling, exportOf, importInto, previewOf, saying } from '../../support/bundles.js';
import { chain } from '../../support/flows.js';
import { test } from '../../support/weft.js';

const child = (ir, version = '1.0.0') => ({ key: ir.id, live: version, versions: [{ version, ir }] });
const bundleOf = (workflow, children = [], rest = {}) => ({ bundleVersion: 1, workflow, children, ...rest });
const top = calling('top', { leaf: { workflow: 'leaf' } });
const family = bundleOf(top, [child(saying('leaf', 'bundled'))], { cases: [{ name: 'runs' }] });
const asking = (id: string, model: string) => chain([{ id: 'ask', type: 'llm', model, promptTemplate: 'Hi' }], { id });
const actionsOf = ({ changes }) => changes.map(({ name, action }) => `${action} ${name}`);

/** Every row that an import can add. */
const countRows = (server, { tenantId }) =>
  server.inspect(async (tx) => {
    const counts = [];
    for (const table of ['workflow', 'version', 'program', 'savedCase', 'capability', 'auditEntry']) {
      counts.push(await tx[table].count({ where: { tenantId } }));
    }
    return counts;
  });

test('an IR in YAML becomes a draft, with its mistakes', async ({ weft }) => {
  const ir = asking('ask', 'absent');

  expect(await importInto(weft, stringify(ir))).toMatchObject({
    workflow: { key: 'ask', draft: { ir, revision: 1 } },
    diagnostics: [{ code: 'CAPABILITY_UNKNOWN', path: '/nodes/1/model' }],
    report: { format: 'IR', missing: [{ kind: 'model', name: 'absent', description: null }] },
    userErrors: [],
  });
});

test('a Dify export is translated, mapped, and told of what was left out', async ({ weft, model }) => {
  await weft.registerModel(model.model('ours'));
  const prompt = [{ role: 'user', text: 'Hi' }];
  const nodes = [
    { id: '1', data: { type: 'start', title: 'Start', variables: [] } },
    { id: '2', data: { type: 'llm', title: 'Ask', model: { name: 'theirs', mode: 'chat' }, prompt_template: prompt } },
    { id: '3', data: { type: 'end', title: 'End', outputs: [] } },
  ];
  const edges = ['12', '23', '39'].map(([source, target]) => ({ source, target, sourceHandle: 'source' }));
  const text = stringify({
    kind: 'app',
    app: { name: 'Greet', mode: 'workflow' },
    workflow: { graph: { nodes, edges } },
  });

  expect((await previewOf(weft, text)).missing).toMatchObject([{ kind: 'model', name: 'theirs' }]);
  expect(await importInto(weft, text, { names: [{ kind: 'model', from: 'theirs', to: 'ours' }] })).toMatchObject({
    workflow: { key: 'greet' },
    report: { format: 'DIFY', missing: [] },
    diagnostics: [{ code: 'IMPORT_CHANGED', severity: 'WARNING' }],
  });
});

test('a preview says what the import then does, and changes nothing', async ({ server, weft }) => {
  const before = await countRows(server, weft);

  const preview = await previewOf(weft, family);

  expect(await countRows(server, weft)).toEqual(before);
  expect(actionsOf(preview)).toEqual(['CREATE top', 'CREATE leaf']);
  expect((await importInto(weft, family)).report).toEqual(preview);
});

test('importing the same again changes nothing, even at the same moment', async ({ server, weft }) => {
  const both = await Promise.all([importInto(weft, family), importInto(weft, family)]);
  const after = await countRows(server, weft);

  expect(new Set(both.map(({ report }) => report.changes[0].action))).toEqual(new Set(['CREATE', 'UNCHANGED']));
  expect(await importInto(weft, family, { replace: true })).toMatchObject({ workflow: { draft: { revision: 1 } } });
  expect(await countRows(server, weft)).toEqual(after);
});

describe('a key that exists', () => {
  test('is replaced only if asked, and what is live stays', async ({ weft }) => {
    const existing = await weft.publish(saying('top', 'mine'));
    await weft.mutate('caseSave', { workflowId: existing.id, definition: { name: 'mine' } });
    const casesNow = async () => JSON.parse(await exportOf(weft, existing)).cases;

    expect(await importInto(weft, family)).toMatchObject({ workflow: null, userErrors: [{ code: 'ALREADY_EXISTS' }] });
    expect((await existing.read()).draft.ir).toEqual(saying('top', 'mine'));

    await importInto(weft, saying('top', 'an IR'), { replace: true });
    expect(await casesNow()).toEqual([{ name: 'mine' }]);

    const { workflow, report } = await importInto(weft, family, { replace: true });
    expect(workflow).toMatchObject({ id: existing.id, draft: { ir: top, revision: 3 } });
    expect(actionsOf(report)).toEqual(['REPLACE top', 'CREATE leaf']);
    expect(await casesNow()).toEqual([{ name: 'runs' }]);
    expect(await existing.start().output()).toEqual({ says: 'mine' });
  });

  test('of a child is never changed: it is kept, or the child gets another', async ({ weft }) => {
    await weft.publish(saying('leaf', 'mine'));
    const outputOf = ({ workflow }) => weft.workflow(workflow).start({}, { draft: true }).output();

    expect(await importInto(weft, family, { replace: true })).toMatchObject({
      report: {
        obstacles: [{ path: '/children/0/key', message: expect.stringContaining('has another IR as version 1.0.0') }],
      },
      userErrors: [{ code: 'ALREADY_EXISTS' }],
    });

    const kept = await importInto(weft, family, { keepChildren: true });
    expect(actionsOf(kept.report)).toEqual(['CREATE top', 'KEEP leaf']);
    expect(await outputOf(kept)).toEqual({ leaf: { says: 'mine' } });

    const names = [{ kind: 'workflow', from: 'leaf', to: 'theirs' }];
    expect(await outputOf(await importInto(weft, family, { names, replace: true }))).toEqual({
      leaf: { says: 'bundled' },
    });
  });

  test('of a child conflicts if it lacks the version, or has another live', async ({ weft }) => {
    const leaf = await weft.create(saying('leaf', 'bundled'));
    const obstacleNow = async () => (await previewOf(weft, family)).obstacles[0]?.message;

    expect(await obstacleNow()).toContain('has no version 1.0.0');
    await leaf.publish();
    expect(await obstacleNow()).toBeUndefined();
    await leaf.publish(saying('leaf', 'newer'));
    expect(await obstacleNow()).toContain('does not have 1.0.0 live');
  });
});

test('a child that cannot be published undoes everything, and the report leads to its mistake', async ({
  server,
  weft,
}) => {
  const callees = { fine: { workflow: 'fine' }, help: { agent: 'helper' }, mid: { workflow: 'mid' } };
  const children = [saying('fine', 'yes'), calling('mid', { leaf: { workflow: 'leaf' } }), asking('leaf', 'absent')];
  const agent = {
    kind: 'agent',
    name: 'helper',
    registration: { inputSchema: {}, outputSchema: {} },
    workflow: 'fine',
  };
  const bundle = bundleOf(
    calling('top', callees),
    children.map((ir) => child(ir)),
    { capabilities: [agent], cases: [{ name: 'runs' }] },
  );
  const before = await countRows(server, weft);

  expect(await importInto(weft, bundle)).toMatchObject({
    workflow: null,
    userErrors: [{ code: 'CAPABILITY_UNKNOWN', message: expect.stringContaining('"leaf" 1.0.0 cannot be published') }],
    report: {
      missing: [{ kind: 'model', name: 'absent' }],
      obstacles: [{ path: '/children/2/versions/0/ir/nodes/1/model' }],
    },
  });
  expect(await countRows(server, weft)).toEqual(before);
});

test('children that run each other are refused', async ({ weft }) => {
  const children = [calling('leaf', { back: { workflow: 'mid' } }), calling('mid', { on: { workflow: 'leaf' } })];

  const { userErrors } = await importInto(
    weft,
    bundleOf(
      top,
      children.map((ir) => child(ir)),
    ),
  );

  expect(userErrors).toMatchObject([{ code: 'CAPABILITY_UNKNOWN' }]);
});

describe("the importer's rights", () => {
  test('have to include publishing, if there is a new child', async ({ weft }) => {
    await weft.mutate('roleCreate', { name: 'drafter', permissions: ['workflows.read', 'workflows.edit'] });
    const drafter = { ...(await weft.as('drafter')), workspaceId: weft.workspaceId };

    expect((await previewOf(drafter, family)).obstacles).toMatchObject([{ code: 'FORBIDDEN' }]);
    await expect(importInto(drafter, family)).rejects.toMatchObject({ code: 'FORBIDDEN' });

    await weft.publish(saying('leaf', 'bundled'));
    expect(actionsOf((await importInto(drafter, family)).report)).toEqual(['CREATE top', 'UNCHANGED leaf']);
  });

  test('decide whether an agent is registered or left missing', async ({ weft }) => {
    const registration = { inputSchema: {}, outputSchema: {} };
    const bundle = bundleOf(calling('top', { help: { agent: 'helper' } }), [child(saying('leaf', 'help'))], {
      capabilities: [{ kind: 'agent', name: 'helper', registration, workflow: 'leaf' }],
    });
    const configurator = { ...(await weft.as('configurator')), workspaceId: weft.workspaceId };

    const first = await importInto(configurator, bundle);
    const second = await importInto(weft, bundle);

    expect(actionsOf(first.report)).toEqual(['CREATE top', 'CREATE leaf']);
    expect(first.report.missing).toMatchObject([{ kind: 'agent', description: { workflow: 'leaf' } }]);
    expect(actionsOf(second.report)).toEqual(['UNCHANGED top', 'UNCHANGED leaf', 'CREATE helper']);
    expect(second.diagnostics).toEqual([]);
  });
});

describe('a mapping', () => {
  const flow = (id: string, first: string, second: string) => {
    const ask = { id: 'a', type: 'llm', model: first, fallbackModels: [second], tools: ['a'], promptTemplate: 'a' };
    const { nodes } = chain([ask, { id: 'out', type: 'end' }]);
    return chain(
      [{ id: 'each', type: 'loop', times: 1, body: { nodes: [{ ...nodes[0], id: 'in' }, ...nodes.slice(1)] } }],
      { id },
    );
  };

  test('rewrites the marked keys of its kind, at any depth and all at once', async ({ weft }) => {
    const names = [
      { kind: 'model', from: 'a', to: 'b' },
      { kind: 'model', from: 'b', to: 'a' },
      { kind: 'workflow', from: 'a', to: '副本' },
    ];

    const { workflow } = await importInto(weft, flow('a', 'a', 'b'), { names });

    expect(workflow.key).toBe('副本');
    expect(JSON.stringify(workflow.draft.ir)).toBe(JSON.stringify(flow('副本', 'b', 'a')));
  });

  test('reaches children, and what is missing is named as mapped', async ({ weft, model }) => {
    await weft.registerModel(model.model('ours'));
    const capabilities = [{ kind: 'knowledgeBase', name: 'manuals', registration: { embeddingModel: 'vectors' } }];
    const search = { id: 'search', type: 'rag', knowledgeBase: 'manuals', query: 'Hi' };
    const workflow = chain([search, { id: 'leaf', type: 'subgraph', workflow: 'leaf' }]);
    const names = [
      { kind: 'model', from: 'theirs', to: 'ours' },
      { kind: 'model', from: 'vectors', to: 'small' },
    ];

    const bundle = bundleOf(workflow, [child(asking('leaf', 'theirs'))], { capabilities });

    expect(await previewOf(weft, bundle, { names })).toMatchObject({
      obstacles: [],
      missing: [{ name: 'manuals', description: { registration: { embeddingModel: 'small' } } }, { name: 'small' }],
    });
  });

  test('is refused if it has a slip', async ({ weft }) => {
    const messageOf = async (...pairs) => {
      const names = pairs.map(([from, to]) => ({ kind: 'workflow', from, to }));
      return (await importInto(weft, family, { names })).userErrors[0].message;
    };

    expect(await messageOf(['laef', 'x'])).toContain('Did you mean the workflow leaf?');
    expect(await messageOf(['leaf', 'top'])).toContain('two workflows');
    expect(await messageOf(['leaf', 'x'], ['leaf', 'y'])).toContain('twice');
    expect(await messageOf(['leaf', ' '])).toContain('names.0.to');
  });
});

test('a draft is already live only with the same children', async ({ weft }) => {
  const leaf = await weft.publish(saying('leaf', 'old'));
  await weft.publish(top);

  expect((await previewOf(weft, top)).alreadyLive).toBe(true);
  expect((await previewOf(weft, { ...top, name: 'Other' })).alreadyLive).toBe(false);
  await leaf.publish(saying('leaf', 'new'));
  expect((await previewOf(weft, top)).alreadyLive).toBe(false);
});

test('a publish can insist on the revision that was imported', async ({ weft }) => {
  const workflow = weft.workflow((await importInto(weft, saying('top', 'imported'))).workflow);
  await workflow.save(saying('top', 'edited since'));

  await expect(workflow.publish(undefined, { expectedRevision: 1 })).rejects.toMatchObject({ code: 'DRAFT_STALE' });
  expect(await workflow.publish(undefined, { expectedRevision: 2 })).toBe('1.0.0');
});

test('a bundle in JSON may be larger than one workflow', async ({ weft }) => {
  const description = 'x'.repeat(1_500_000);
  const large = bundleOf({ ...top, description }, [child({ ...saying('leaf', 'large'), description })]);

  expect((await previewOf(weft, large)).obstacles).toEqual([]);
  await expect(previewOf(weft, `# YAML\n${JSON.stringify(large)}`)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  const oversized = bundleOf({ ...top, description: description.repeat(2) });
  await expect(previewOf(weft, oversized)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test('text that cannot be imported is refused with the cause and its place', async ({ weft }) => {
  const leaf = child(saying('leaf', 'x'));
  const refusals = [
    ['', 'empty'],
    ['{ "id": ', 'At line 1'],
    [{ id: 'package', name: 'Not a workflow' }, 'not a workflow, a bundle or a Dify export'],
    [{ nodes: [] }, 'needs an `id`'],
    [{ ...family, bundleVersion: 2 }, 'format 2'],
    ['bundleVersion: 1\nworkflow: {}\nchilden: []', /line 3, column 1.*Did you mean "children"/],
    [bundleOf(top, [leaf, leaf]), 'repeats leaf'],
    [bundleOf(top, [{ ...leaf, live: '2.0.0' }]), 'must be one of `versions`'],
    [bundleOf(top, [child(saying('leaf', 'x'), 'latest')]), 'semantic version'],
    ['bundleVersion: 1\nworkflow: {}\ncases:\n  - name: a\n    inptu: {}', /line 5, column 5.*`input`/],
  ];

  for (const [text, cause] of refusals) {
    expect(await importInto(weft, text)).toMatchObject({
      report: null,
      diagnostics: [],
      userErrors: [{ path: 'text', message: expect.stringMatching(cause) }],
    });
  }
});
