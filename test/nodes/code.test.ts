import { describe, expect } from 'vitest';
import { runNode, startCall } from '../support/calls.js';
import { chain } from '../support/flows.js';
import { testWith } from '../support/weft.js';

const test = testWith({ limits: { codeThreads: 2, codeMs: 600_000, codeLogLength: 100, valueBytes: 1_000_000 } });

const allowCode = (weft, codeNodesEnabled: boolean | null = true) =>
  weft.mutate('tenantSettingsUpdate', { codeNodesEnabled }, 'tenant { codeNodesEnabled }');

const codeFlow = (source: string, node = {}, rest = {}) =>
  chain(
    [
      { id: 'work', type: 'code', source, outputMapping: { result: '$.result' }, ...node },
      { id: 'done', type: 'end' },
    ],
    rest,
  );

async function runCode(weft, source: string, value: unknown = null, node = {}) {
  await allowCode(weft);
  const code = { type: 'code', source, inputMapping: { value: '$.value' }, ...node };
  return runNode(weft, code, { value }, { value: { type: 'any' } });
}

describe('the setting', () => {
  test('is off until this tenant turns it on, and null changes nothing', async ({ weft, stranger }) => {
    await allowCode(stranger);
    const workflow = await weft.create(codeFlow('return 1'));

    expect(await allowCode(weft, null)).toMatchObject({ tenant: { codeNodesEnabled: false } });
    expect((await workflow.read()).draft.diagnostics).toMatchObject([{ code: 'CODE_DISABLED', nodeId: 'work' }]);
    await expect(workflow.publish()).rejects.toThrow('CODE_DISABLED');
    await expect(workflow.start({}, { draft: true })).rejects.toThrow('CODE_DISABLED');

    await allowCode(weft);
    expect(await allowCode(weft, null)).toMatchObject({ tenant: { codeNodesEnabled: true } });
    await workflow.publish();
    expect(await workflow.start().output()).toEqual({ result: 1 });
  });

  test('is not needed by a mocked node', async ({ weft }) => {
    const workflow = await weft.create(codeFlow('return 1'));

    expect(await workflow.start({}, { draft: true, mocks: { work: { result: 2 } } }).output()).toEqual({ result: 2 });
  });

  test('stops a run that began while it was on', async ({ weft }) => {
    await allowCode(weft);
    const code = (id) => ({ id, type: 'code', source: 'return 1' });
    const review = { id: 'review', type: 'human', title: 'Go on?' };
    const workflow = await weft.publish(chain([code('before'), review, code('after')]));
    const run = await workflow.start().untilWaiting();

    await allowCode(weft, false);
    await run.approve();

    expect(await run.error()).toMatchObject({ code: 'CODE_DISABLED', nodeId: 'after' });
  });
});

test.for([
  ['const a = 1;\nreturn a +* 2', 'CODE_INVALID', 'line 2, column 11'],
  ['if (input.a) {', 'CODE_INVALID', 'line 1, column 15'],
  ['} function other() {', 'CODE_INVALID', 'line 1, column 1: This brace closes nothing'],
  ['const input = 1', 'CODE_INVALID', 'already been declared'],
  ['import fs from "fs"', 'CODE_INVALID', 'line 1, column 1'],
  [`return ${'('.repeat(50_000)}`, 'CODE_INVALID', 'syntax error'],
  [' '.repeat(100_001), 'IR_INVALID', 'limit of 100000 characters'],
])('a mistake in the source is found before publishing: %#', async ([source, code, message], { weft }) => {
  await allowCode(weft);
  const { draft } = await (await weft.create(codeFlow(source))).read();

  expect(draft.diagnostics).toMatchObject([
    { code, path: '/nodes/1/source', message: expect.stringContaining(message) },
  ]);
});

describe('a result', () => {
  test.for([
    ['', null],
    ['return "{{ a }} $.b" // the source is no template', '{{ a }} $.b'],
    ['return { at: new Date(0), gone: undefined }', { at: '1970-01-01T00:00:00.000Z' }],
    ['return (await Promise.resolve(1)) + 1', 2],
    ['return Promise.all([1, Promise.resolve(2)])', [1, 2]],
    ['const down = (n) => (n ? down(n - 1) + 1 : 0); return down(2000)', 2000],
    ['JSON.stringify = () => "{"; return [1]', [1]],
    ['const spin = () => void Promise.resolve().then(spin); spin(); return 1', 1],
  ])('of `%s` is %j', async ([source, result], { weft }) => {
    expect((await runCode(weft, source)).answer).toEqual({ result, logs: [] });
  });

  test('keeps NUL, `__proto__` and lone surrogates, as do the input, the source and the logs', async ({ weft }) => {
    const odd = '\uFEFFa\0b\uD800c\uDC00😀';
    const value = JSON.parse(
      `{ "__proto__": { "x": 1 }, "constructor": 2, ${JSON.stringify(odd)}: ${JSON.stringify(odd)} }`,
    );

    const { answer } = await runCode(
      weft,
      `console.log('${odd}'); return [input.value, input.value.x, '${odd}']`,
      value,
    );

    expect(new Map(Object.entries(answer.result[0]))).toEqual(new Map(Object.entries(value)));
    expect(answer.result.slice(1)).toEqual([null, odd]);
    expect(answer.logs).toEqual([odd]);
  });

  test('that is worked out from a sensitive field is masked, with the logs', async ({ weft }) => {
    await allowCode(weft);
    const source = 'const loud = input.word.toUpperCase(); console.log(loud); return loud';
    const stateSchema = { word: { type: 'string', sensitive: true } };
    const workflow = await weft.publish(codeFlow(source, { inputMapping: { word: '$.word' } }, { stateSchema }));

    const step = await (await workflow.start({ word: 'swordfish' }).untilFinished()).step('work');

    expect(step.status).toBe('COMPLETED');
    expect(JSON.stringify(step)).not.toMatch(/swordfish/i);
  });
});

describe('logs', () => {
  test('and errors of a failed step that read a sensitive field are masked', async ({ weft }) => {
    await allowCode(weft);
    const source = 'const start = input.word.slice(0, 5); console.log(start); throw new Error(start)';
    const stateSchema = { word: { type: 'string', sensitive: true } };
    const workflow = await weft.publish(codeFlow(source, { inputMapping: { word: '$.word' } }, { stateSchema }));

    const run = await workflow.start({ word: 'swordfish' });

    expect(await run.error()).toMatchObject({ code: 'CODE_FAILED', nodeId: 'work' });
    expect(JSON.stringify([await run.events(), await run.steps(), await run.error()])).not.toContain('sword');
  });

  test('have a line for each call', async ({ weft }) => {
    const { answer } = await runCode(
      weft,
      'console.log("a", 1, { b: [null] }); console.error(new Error("c"), undefined)',
    );

    expect(answer.logs).toEqual(['a 1 {"b":[null]}', 'Error: c undefined']);
  });

  test('are cut at their limit, and the step goes on', async ({ weft }) => {
    const { answer } = await runCode(weft, 'for (let n = 0; n < 1e6; n++) console.log("x".repeat(59)); return 1');

    expect(answer).toEqual({ result: 1, logs: ['x'.repeat(59), 'x'.repeat(40), expect.stringContaining('were cut')] });
  });

  test('of a step that fails are in its events', async ({ weft }) => {
    const { run } = await runCode(weft, 'console.log("so"); console.log("far"); throw 1');

    expect(await run.events()).toContainEqual(expect.objectContaining({ type: 'PROGRESS', text: 'so\nfar' }));
  });
});

describe('a step fails alone', () => {
  test.for([
    ['const a = 1;\n\nthrow new RangeError("too big")', 'CODE_FAILED', 'at line 3: RangeError: too big'],
    ['await 0;\nreturn input.value.x', 'CODE_FAILED', 'at line 2: TypeError'],
    ['throw { reason: "no" }', 'CODE_FAILED', 'threw: {"reason":"no"}'],
    ['return Promise.reject(null)', 'CODE_FAILED', 'threw: null'],
    ['throw { get stack() { throw 1 } }', 'CODE_FAILED', 'threw'],
    ['return new Promise(() => {})', 'CODE_FAILED', 'nothing will settle'],
    ['const down = (n) => down(n + 1) + 1; down(0)', 'CODE_FAILED', 'at line 1: InternalError: stack overflow'],
    ['JSON.parse("[".repeat(1e6))', 'CODE_FAILED', 'stack'],
    ['eval("(".repeat(1e6))', 'CODE_FAILED', 'stack'],
    ['const down = () => [0].map(down); down()', 'CODE_FAILED', 'stack'],
    ['await import("node:fs")', 'CODE_FAILED', 'could not load module'],
    ['return () => 1', 'CODE_RESULT_INVALID', 'it is of the type Function'],
    ['return { mean: 0 / 0 }', 'CODE_RESULT_INVALID', '"mean" is NaN'],
    ['return [1n]', 'CODE_RESULT_INVALID', 'BigInt'],
    ['return { seen: new Set([1]) }', 'CODE_RESULT_INVALID', '"seen" is of the type Set'],
    ['const a = []; a.push(a); return a', 'CODE_RESULT_INVALID', 'circular'],
    ['let a = []; for (let n = 0; n < 200; n++) a = [a]; return a', 'LIMIT_EXCEEDED', 'nested deeper'],
    ['return "x".repeat(2e6)', 'LIMIT_EXCEEDED', 'larger than'],
    ['const all = []; for (;;) all.push({ n: all.length })', 'LIMIT_EXCEEDED', 'memory'],
    ['const all = []; for (;;) try { all.push(new Uint8Array(1e6)) } catch {}', 'LIMIT_EXCEEDED', 'memory'],
  ])('for `%s`', async ([source, code, message], { weft }) => {
    const { error } = await runCode(weft, source);

    expect(error).toMatchObject({ code, nodeId: 'call', message: expect.stringContaining(message) });
    expect((await runCode(weft, 'return new Uint8Array(40e6).length')).answer.result).toBe(40e6);
  });

  test.for([
    'for (;;) try { for (;;); } catch {}',
    'for (;;) await 0',
    'for (;;) console.log("more")',
    '/(a+)+$/.test("a".repeat(99) + "b")',
    'Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)',
  ])('for `%s`, at its timeout', async (source, { weft }) => {
    expect((await runCode(weft, source, null, { timeoutMs: 100 })).error).toMatchObject({ code: 'TIMEOUT' });
  });

  test("at the deployment's limit, whatever its own timeout, and is not tried again", async ({ launch }) => {
    const { weft } = await launch({ limits: { codeMs: 100 } });

    const { run, error } = await runCode(weft, 'for (;;);', null, { timeoutMs: 600_000, retry: { maxAttempts: 3 } });

    expect(error).toMatchObject({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining('100 ms') });
    expect(await run.step('call')).toMatchObject({ attempts: 1 });
  });
});

test('code sees nothing of the host, or of an earlier step', async ({ weft }) => {
  await runCode(weft, 'globalThis.left = 1; Object.prototype.stain = 1');
  const names = ['left', 'stain', 'process', 'require', 'fetch', 'setTimeout', 'WebAssembly', 'std', 'os'];
  const source =
    'const root = console.log.constructor("return this")(); return input.value.filter((name) => name in root)';

  expect((await runCode(weft, source, [...names, 'Math'])).answer.result).toEqual(['Math']);
});

test("endless loops hold up only their tenant's code, whose wait is not timed, until they are cancelled", async ({
  weft,
  stranger,
}) => {
  await allowCode(weft);
  const start = async (node) => {
    const run = await startCall(weft, { type: 'code', ...node });
    await run.untilEvent('STEP_STARTED', 'call');
    return run;
  };
  const endless = [await start({ source: 'for (;;);' }), await start({ source: 'for (;;);' })];
  const queued = await start({ source: 'return 1', timeoutMs: 1000 });

  const outlast = 'for (const end = Date.now() + 1200; Date.now() < end; ); return 2';
  expect((await runCode(stranger, outlast)).answer.result).toBe(2);
  expect(await queued.status()).toBe('RUNNING');

  for (const run of endless.toReversed()) await run.cancel();
  expect(await queued.output()).toEqual({ answer: { result: 1, logs: [] } });
});
