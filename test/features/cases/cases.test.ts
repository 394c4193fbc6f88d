import { expect } from 'vitest';
import { casesOf } from '../../support/cases.js';
import { chain, echoFlow } from '../../support/flows.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { cases: 3, casesBytes: 2000 } });

const echoes = (name, value) => ({ name, input: { value }, expect: { output: { value } } });

test('a case is saved as it was written, replaced by its name, and deleted', async ({ weft }) => {
  const cases = casesOf(weft, await weft.create(echoFlow()));
  const odd = { expect: {}, name: 'Odd', input: JSON.parse('{"value":{"__proto__":"a\\u0000b"}}') };

  const id = await cases.save(echoes('One', 1));
  await cases.save(odd);
  expect(await cases.save(echoes('One', 2))).toBe(id);

  expect(JSON.stringify((await cases.list()).map(({ definition }) => definition))).toBe(
    JSON.stringify([odd, echoes('One', 2)]),
  );
  expect(await cases.delete('One')).toEqual({ deletedId: id });
  await expect(cases.delete('One')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(await cases.list()).toMatchObject([{ name: 'Odd' }]);
});

test('a case that is misshapen or past a limit is refused, and the saved ones stay', async ({ weft }) => {
  const cases = casesOf(weft, await weft.create(echoFlow()));
  await cases.save(echoes('A', 'x'.repeat(600)));

  await expect(cases.save({ name: 'A', inptu: {} })).rejects.toMatchObject({ path: 'definition.inptu' });
  await expect(cases.save(echoes('B', 'x'.repeat(600)))).rejects.toThrow('limit of 2000 bytes');
  for (const name of ['B', 'C']) await cases.save({ name });
  await expect(cases.save({ name: 'D' })).rejects.toThrow('limit of 3 cases');

  expect((await cases.list()).map(({ name }) => name)).toEqual(['C', 'B', 'A']);
});

test('cases run against the draft or a version, by name or unsaved', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  const cases = casesOf(weft, workflow);
  await cases.save(echoes('B', 1));
  await cases.save({ name: 'A' });
  await workflow.save({ ...echoFlow(), nodes: chain([{ id: 'done', type: 'end', output: { value: 0 } }]).nodes });

  expect(await cases.run()).toMatchObject({
    passed: false,
    results: [
      { name: 'A', passed: true },
      { name: 'B', failures: [{ code: 'OUTPUT', message: '`output.value` is 0, and was expected to be 1.' }] },
    ],
  });
  expect(await cases.run({ version: '1.0.0' })).toMatchObject({ passed: true, results: [{}, {}] });
  expect(await cases.run({ names: ['A'] })).toMatchObject({ passed: true, results: [{ name: 'A' }] });
  expect(await cases.run({ definitions: [echoes('New', 0)] })).toMatchObject({
    results: [{ name: 'New', passed: true }],
  });
  await expect(cases.run({ names: ['Z'] })).rejects.toMatchObject({ code: 'NOT_FOUND', path: 'names' });
  await expect(cases.run({ version: '9.0.0' })).rejects.toMatchObject({ code: 'NOT_FOUND', path: 'version' });

  await workflow.save(chain([{ id: 'lost', type: 'assign', set: { a: 1 }, next: 'nowhere' }]));
  expect(await weft.attempt('casesRun', { workflowId: workflow.id }, 'diagnostics { code }')).toMatchObject({
    userErrors: [{ code: 'DRAFT_INVALID' }],
    diagnostics: expect.arrayContaining([{ code: 'EDGE_TARGET_UNKNOWN' }]),
  });
});

test('a case calls nothing and leaves no run, mocked or not, and shows the steps of a child', async ({
  weft,
  tools,
  server,
}) => {
  tools.route('POST /pay', 'paid');
  await weft.registerTool(tools.tool('pay', 'POST /pay'));
  const pay = { id: 'pay', type: 'tool', toolName: 'pay', inputMapping: { amount: 5 } };
  await weft.publish(chain([pay], { id: 'inner' }));
  const cases = casesOf(weft, await weft.create(chain([{ id: 'sub', type: 'subgraph', workflow: 'inner' }])));
  await cases.save({ name: 'Mocked', mocks: { sub: { child: { pay: { returns: { result: 'ok' } } } } } });
  await cases.save({ name: 'Unmocked' });

  const inner = 'status steps(first: 1, after: "1") { nodes { nodeId status input output } }';
  const selection = `results { failures { code nodeId } rehearsal { steps(first: 5) { nodes { nodeId child { ${inner} } } } } }`;
  const [mocked, unmocked] = (await cases.run({}, selection)).results;

  expect(mocked.failures).toEqual([]);
  expect(mocked.rehearsal.steps.nodes[1].child).toEqual({
    status: 'COMPLETED',
    steps: { nodes: [{ nodeId: 'pay', status: 'COMPLETED', input: { amount: 5 }, output: { result: 'ok' } }] },
  });
  expect(unmocked.failures).toEqual([{ code: 'UNMOCKED', nodeId: 'sub' }]);
  expect(tools.calls).toEqual([]);
  expect(await server.inspect((tx) => tx.run.count({ where: { tenantId: weft.tenantId } }))).toBe(0);
});

test('unmocked code runs in the sandbox only if the tenant allows code', async ({ weft }) => {
  const code = { id: 'sum', type: 'code', source: 'return 1 + 2', outputMapping: { sum: '$.result' }, errorNext: [] };
  const cases = casesOf(weft, await weft.create(chain([code, { id: 'done', type: 'end' }])));
  await cases.save({ name: 'Adds', expect: { output: { sum: 3 } } });

  expect((await cases.run()).results[0].failures).toEqual([
    { code: 'UNMOCKED', nodeId: 'sum', message: '"sum" has no mock, and code is turned off for this tenant.' },
  ]);
  await weft.mutate('tenantSettingsUpdate', { codeNodesEnabled: true });
  expect(await cases.run()).toMatchObject({ passed: true });
});

test('cases are for those who may read the workflow, and go with it', async ({ weft, server }) => {
  const workflow = await weft.publish(echoFlow());
  await casesOf(weft, workflow).save({ name: 'A' });

  expect(await casesOf(await weft.as('viewer'), workflow).list()).toHaveLength(1);
  await expect(casesOf(await weft.as('runner'), workflow).list()).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await weft.mutate('workflowDelete', { workflowId: workflow.id });
  expect(await server.inspect((tx) => tx.savedCase.count({ where: { workflowId: workflow.id } }))).toBe(0);
});
