import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { pdfOf } from '../capabilities/files/documents.js';
import { runTool, startCall } from '../support/calls.js';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { reply } from '../support/tool-server.js';
import { testWith } from '../support/weft.js';

const LIMIT = 100_000;
const test = testWith({ limits: { uploadBytes: LIMIT } });

const stateSchema = { value: { type: 'file' } };
const statusOf = async (who, file) => (await who.send(`/files/${file.id}`)).status;
const stored = (server, { tenantId }) =>
  server.inspect(async (tx) => ({
    files: await tx.file.count({ where: { tenantId } }),
    contents: await tx.fileContent.count({ where: { tenantId } }),
  }));
const readNode = (file, rest = {}) => ({
  id: 'read',
  type: 'tool',
  toolName: 'fileText',
  inputMapping: { file },
  outputMapping: { text: '$.result' },
  ...rest,
});
const endWith = (key) => ({ id: 'done', type: 'end', output: { [key]: `$.${key}` } });

describe('uploading', () => {
  test.for(['简历 "终".html', 'résumé;%41.html', 'سيرة😀.html'])(
    '%s comes back as an inert attachment',
    async (name, { weft }) => {
      // Escaped as curl does, where a browser would write %22.
      const part = `Content-Disposition: form-data; name="file"; filename="${name.replaceAll('"', '\\"')}"`;
      const body = `--b\r\n${part}\r\n\r\n<script>\r\n--b--\r\n`;
      const headers = { 'content-type': 'multipart/form-data; boundary=b' };
      const file = await (await weft.send('/files', { method: 'POST', headers, body })).json();

      const response = await weft.send(`/files/${file.id}`);

      expect(file).toEqual({ id: expect.any(String), name, mediaType: 'text/html', size: 8 });
      expect(await response.text()).toBe('<script>');
      const [, encoded] = /^attachment; filename=[ -~]+; filename\*=UTF-8''(\S+)$/.exec(
        response.headers.get('content-disposition'),
      );
      expect(decodeURIComponent(encoded)).toBe(name);
      expect(response.headers.get('x-content-type-options')).toBe('nosniff');
      expect(response.headers.get('content-security-policy')).toContain('sandbox');
    },
  );

  test('the type goes by contents and name before the claim', async ({ weft }) => {
    const typeOf = async (...upload) => (await weft.upload(...upload)).mediaType;

    expect(await typeOf('a.txt', await pdfOf(['Text']), 'text/plain')).toBe('application/pdf');
    expect(await typeOf('a.csv', 'a,b', 'application/vnd.ms-excel')).toBe('text/csv');
    expect(await typeOf('a.png', 'no picture', 'image/png')).toBe('application/octet-stream');
    expect(await typeOf('a.sql', 'SELECT 1', 'text/x-sql')).toBe('text/x-sql');
  });

  test('equal contents are stored once for each tenant', async ({ weft, stranger, server }) => {
    await Promise.all([weft.upload('a.txt', 'same'), weft.upload('b.txt', 'same'), stranger.upload('a.txt', 'same')]);

    expect(await stored(server, weft)).toEqual({ files: 2, contents: 1 });
    expect(await stored(server, stranger)).toEqual({ files: 1, contents: 1 });
  });

  test('a file past the limit is refused by name, and nothing is stored', async ({ weft, server }) => {
    for (const size of [LIMIT + 1, LIMIT * 100]) {
      await expect(weft.upload('big.bin', Buffer.alloc(size))).rejects.toThrow(`upload limit of ${LIMIT} bytes`);
    }

    expect(await stored(server, weft)).toEqual({ files: 0, contents: 0 });
    expect(await weft.upload('fits.bin', Buffer.alloc(LIMIT))).toMatchObject({ size: LIMIT });
  });

  test('anything but one whole, well-named file is refused', async ({ weft, server }) => {
    const part = (name) => `--b\r\nContent-Disposition: form-data; name="file"; filename="${name}"\r\n\r\nText\r\n`;
    const multipart = 'multipart/form-data; boundary=b';

    for (const [type, body] of [
      ['application/json', '{}'],
      ['multipart/form-data', 'No boundary'],
      [multipart, '--b--\r\n'],
      [multipart, part('cut.txt')],
      [multipart, `${part('a.txt')}${part('b.txt')}--b--\r\n`],
      [multipart, `${part('..')}--b--\r\n`],
      [multipart, `${part('a'.repeat(256))}--b--\r\n`],
    ]) {
      const response = await weft.send('/files', { method: 'POST', headers: { 'content-type': type }, body });
      expect([body, response.status]).toEqual([body, 400]);
    }
    expect(await stored(server, weft)).toEqual({ files: 0, contents: 0 });
  });
});

describe('access', () => {
  test('runners and approvers may upload; viewers, the operator and strangers may not', async ({ weft }) => {
    for (const role of ['runner', 'approver']) {
      const who = await weft.as(role, { workspaceId: weft.workspaceId });
      expect(await statusOf(who, await who.upload('a.txt', 'a'))).toBe(200);
    }
    await expect((await weft.as('viewer')).upload('a.txt', 'a')).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(weft.operator.upload('a.txt', 'a')).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(weft.withKey().upload('a.txt', 'a')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  });

  test("an upload is its uploader's alone, until a run has it", async ({ weft, stranger }) => {
    const [runner, viewer] = [await weft.as('runner'), await weft.as('viewer')];
    const elsewhere = await weft.as('viewer', { workspaceId: await weft.createWorkspace() });
    const others = [await weft.as('runner'), elsewhere, stranger, weft.operator, weft.withKey()];
    const file = await runner.upload('a.txt', 'a');
    expect(await statusOf(viewer, file)).toBe(404);

    await runner.workflow(await weft.publish(echoFlow({ stateSchema }))).start({ value: file });

    expect(await statusOf(viewer, file)).toBe(200);
    expect(await Promise.all(others.map((who) => statusOf(who, file)))).toEqual([404, 404, 404, 403, 401]);
    expect(await statusOf(viewer, { id: '%00' })).toBe(404);
  });

  test("an approver gets the files that an open approval shows, if they are its run's", async ({ weft }) => {
    const [shown, hidden, madeUp] = await Promise.all(['a', 'b', 'c'].map((text) => weft.upload('a.txt', text)));
    const flow = approvalFlow({ inputMapping: { shown: '$.value', madeUp: { $literal: madeUp } } });
    const workflow = await weft.publish({ ...flow, stateSchema: { ...stateSchema, hidden: { type: 'file' } } });
    const approver = await weft.as('approver');
    const run = await workflow.start({ value: shown, hidden }).untilWaiting();

    expect(await Promise.all([shown, hidden, madeUp].map((file) => statusOf(approver, file)))).toEqual([200, 404, 404]);
    await run.approve();
    expect(await statusOf(approver, shown)).toBe(404);
  });

  test('uploads and downloads are audited', async ({ weft, server }) => {
    const runner = await weft.as('runner');
    const file = await runner.upload('a.txt', 'a');
    await statusOf(runner, file);

    const entries = await server.inspect((tx) =>
      tx.auditEntry.findMany({ where: { targetId: file.id }, orderBy: { id: 'asc' } }),
    );

    const by = { actorId: runner.keyId, tenantId: weft.tenantId };
    expect(entries).toMatchObject([
      { action: 'file.uploaded', ...by },
      { action: 'file.downloaded', ...by },
    ]);
  });
});

describe('in a run', () => {
  test('only the id of a given file is believed, at any depth', async ({ weft }) => {
    const file = await weft.upload('a.txt', 'a');
    const value = { type: 'array', items: { type: 'object', properties: { scan: { type: 'file' } } } };
    const workflow = await weft.publish(echoFlow({ stateSchema: { value } }));

    const run = workflow.start({ value: [{ scan: file.id }, { scan: { ...file, name: 'b.exe', size: 9, url: 'x' } }] });

    expect(await run.output()).toEqual({ value: [{ scan: file }, { scan: file }] });
    await expect(workflow.start({ value: [{ scan: 'a.txt' }] })).rejects.toMatchObject({
      code: 'INPUT_INVALID',
      path: 'input.value[0].scan',
    });
  });

  test("another's file is refused in an input and in a form", async ({ weft, stranger }) => {
    const workflow = await weft.publish({ ...approvalFlow({ form: stateSchema }), stateSchema });
    const run = await workflow.start().untilWaiting();

    for (const owner of [await weft.as('runner'), stranger]) {
      const value = await owner.upload('a.txt', 'a');
      await expect(workflow.start({ value })).rejects.toMatchObject({ code: 'NOT_FOUND', path: 'input.value' });
      await expect(run.approve({ data: { value } })).rejects.toMatchObject({ code: 'NOT_FOUND', path: 'data.value' });
    }
  });

  test("a file from an approval's form can be read", async ({ weft }) => {
    const ask = { id: 'ask', type: 'human', form: stateSchema, outputMapping: { scan: '$.data.value' } };
    const run = await (await weft.publish(chain([ask, readNode('$.scan'), endWith('text')]))).start().untilWaiting();

    await run.approve({ data: { value: (await weft.upload('a.txt', 'Signed')).id } });

    expect(await run.output()).toEqual({ text: 'Signed' });
  });

  test('a made-up value reads nothing and gets no link', async ({ weft, tools }) => {
    const file = await weft.upload('a.txt', 'a');
    tools.route('POST /scan', {});
    await weft.registerTool(tools.tool('scan', 'POST /scan'));

    expect((await runTool(weft, 'fileText', { file })).error).toMatchObject({ code: 'FILE_NOT_FOUND' });
    expect((await runTool(weft, 'scan', { file })).error).toMatchObject({ code: 'FILE_NOT_FOUND' });
    expect(tools.calls).toEqual([]);
  });

  test("the manual's example copies a PDF as text, and as a child shares both files with its parent", async ({
    weft,
  }) => {
    await weft.publish(parse(/```yaml\n(.*?)```/s.exec(readFileSync('docs/files.md', 'utf8'))[1]));
    const child = { id: 'child', type: 'subgraph', workflow: 'copy_as_text', inputMapping: { document: '$.value' } };
    const nodes = [{ ...child, outputMapping: { copy: '$.output.copy' } }, readNode('$.copy')];
    const done = { id: 'done', type: 'end', output: { text: '$.text', copy: '$.copy' } };
    const runner = await weft.as('runner');
    const parent = runner.workflow(await weft.publish(chain([...nodes, done], { stateSchema })));

    const { text, copy } = await parent
      .start({ value: await runner.upload('cv.pdf', await pdfOf(['Skills'])) })
      .output();

    expect(text).toBe('Skills');
    expect(copy).toMatchObject({ name: 'copy.txt', mediaType: 'text/plain', size: 6 });
    expect(await (await runner.send(`/files/${copy.id}`)).text()).toBe('Skills');
  });

  test('writing a file again makes no second one', async ({ weft, server }) => {
    const write = { type: 'tool', toolName: 'fileWrite', inputMapping: { name: '报告.csv', text: 'a,b' } };
    const workflow = await weft.publish(
      chain([
        { id: 'once', ...write },
        { id: 'again', ...write },
        { id: 'done', type: 'end' },
      ]),
    );

    expect(await workflow.start().error()).toBeNull();
    expect(await stored(server, weft)).toEqual({ files: 1, contents: 1 });
  });

  test.for(['../a.txt', 'a\r\n.txt', ' ', 'report.pdf'])('fileWrite refuses the name %j', async (name, { weft }) => {
    expect((await runTool(weft, 'fileWrite', { name, text: 'a' })).error).toMatchObject({ code: 'TOOL_INPUT_INVALID' });
  });
});

describe('an HTTP tool', () => {
  async function sendFile(weft, tools, answer) {
    const file = await weft.upload('a.txt', 'Contents');
    tools.route('POST /scan', answer);
    await weft.registerTool(tools.tool('scan', 'POST /scan'));
    const node = { type: 'tool', toolName: 'scan', inputMapping: { file: '$.value' } };
    const run = await startCall(weft, node, { value: file }, stateSchema);
    await run.untilFinished();
    return { file, run, url: tools.calls[0].body.file.url };
  }

  test('gets a link that opens one file for a while', async ({ weft, tools, server }) => {
    const { file, url } = await sendFile(weft, tools, {});
    const other = await weft.upload('b.txt', 'Other');

    expect(await (await fetch(url)).text()).toBe('Contents');
    expect((await fetch(url.replace(file.id, other.id))).status).toBe(403);
    expect((await fetch(url.slice(0, -1))).status).toBe(403);
    server.advanceClock(30 * 60_000);
    expect((await fetch(url)).status).toBe(403);
  });

  test.for([200, 400])(
    'that repeats its link with status %i leaves no token in the trace',
    async (status, { weft, tools }) => {
      const { run, url } = await sendFile(weft, tools, (call) => reply(status, call.body));

      const trace = JSON.stringify([await run.read(), await run.error(), await run.steps(), await run.events()]);

      expect(trace).toContain('token=[secret]');
      expect(trace).not.toContain(url.split('.').at(-1));
    },
  );

  test('gets links under the public URL', async ({ launch, tools }) => {
    const { weft } = await launch({ publicUrl: 'https://weft.example/api/' });

    const { file, url } = await sendFile(weft, tools, {});

    expect(url).toContain(`https://weft.example/api/files/${file.id}?token=`);
  });
});
