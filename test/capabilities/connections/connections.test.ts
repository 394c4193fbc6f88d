import { once } from 'node:events';
import { Webhook } from 'standardwebhooks';
import { describe, expect } from 'vitest';
import { runNode, startCall } from '../../support/calls.js';
import {
  createCertificate,
  registerConnection,
  startMailServer,
  startTcpServer,
  tryConnection,
} from '../../support/connections.js';
import { chain } from '../../support/flows.js';
import { createGate } from '../../support/loopback.js';
import { reply } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';

const test = testWith({});
const SECRET = `whsec_${Buffer.from('a signing key of 24 byte').toString('base64')}`;
const email = (keys = {}) => ({ type: 'notify', connection: 'mail', to: 'ann@example.com', message: 'Hi', ...keys });
const hook = (keys = {}) => ({ type: 'notify', connection: 'hook', message: 'Hi', ...keys });
const refusal = (responseCode, message) => Object.assign(new Error(message), { responseCode });
const anyValue = { value: { type: 'any', input: true } };

describe('registering', () => {
  const database = (url) => ({ postgres: { url } });

  test('a list shows the type and no address or credential', async ({ weft, stranger }) => {
    await registerConnection(weft, 'orders', database('postgres://app:hunter2-pw@127.0.0.1/shop'));
    const list = '{ connections { nodes { name type allowWrites maxRows } } }';

    expect((await weft.query(list)).connections.nodes).toEqual([
      { name: 'orders', type: 'POSTGRES', allowWrites: false, maxRows: 1000 },
    ]);
    expect((await stranger.query(list)).connections.nodes).toEqual([]);
  });

  test('a bad registration is refused by its cause, without quoting it', async ({ weft }) => {
    for (const [server, cause] of [
      [{}, 'exactly one'],
      [{ http: { baseUrl: 'http://127.0.0.1' }, ...database('postgres://a@127.0.0.1/b') }, 'exactly one'],
      [{ http: { baseUrl: 'file:///hunter2' } }, 'http.baseUrl'],
      [database('postgres://a:hunter2@%2Fsockets/b'), 'host name'],
      [database('postgres://a:hunter2@127.0.0.1/b?host=/sockets'), 'only parameter'],
      [database('postgres://a:hunter2@127.0.0.1/b?sslrootcert=/some/file'), 'only parameter'],
      [database('postgres://a%00options:hunter2@127.0.0.1/b'), 'expected a URL'],
      [database('postgres://127.0.0.1/b'), 'no user'],
      [{ postgres: { url: 'postgres://a@127.0.0.1/b', ca: '/some/file' } }, 'PEM'],
      [{ postgres: { url: 'postgres://a@127.0.0.1/b', maxRows: 100_001 } }, 'limit of 100000'],
      [{ smtp: { host: '/sockets/mail', from: 'a@example.com' } }, 'smtp.host'],
      [{ smtp: { host: '127.0.0.1', from: 'a@example.com, b@example.com' } }, 'smtp.from'],
      [{ webhook: { url: 'http://127.0.0.1', secret: 'hunter2' } }, 'webhook.secret'],
    ]) {
      const { userErrors } = await weft.attempt('connectionRegister', { name: 'bad', ...server });
      expect(userErrors[0].message).toContain(cause);
      expect(userErrors[0].message).not.toContain('hunter2');
    }
  });

  test('an update that moves the server, or drops its encryption, needs the password again', async ({ weft }) => {
    const smtp = { host: '127.0.0.1', port: 2525, user: 'desk', password: 'hunter2-pw', from: 'a@example.com' };
    const connectionId = await registerConnection(weft, 'mail', { smtp });
    const update = async (changes) =>
      (await weft.attempt('connectionUpdate', { connectionId, smtp: changes })).userErrors;

    expect(await update({ host: 'localhost' })).toMatchObject([{ path: 'smtp.password' }]);
    expect(await update({ security: 'NONE' })).toMatchObject([{ path: 'smtp.password' }]);
    expect(await update({ from: 'b@example.com' })).toEqual([]);
  });

  test('one that a live version uses keeps its type and cannot be deleted', async ({ weft }) => {
    const connectionId = await registerConnection(weft, 'hook', {
      webhook: { url: 'http://127.0.0.1', secret: SECRET },
    });
    await weft.publish(
      chain([
        { id: 'tell', ...hook() },
        { id: 'done', type: 'end' },
      ]),
    );
    const retyped = { connectionId, webhook: null, http: { baseUrl: 'http://127.0.0.1' } };

    expect((await weft.attempt('connectionUpdate', retyped)).userErrors).toMatchObject([{ code: 'IN_USE' }]);
    expect((await weft.attempt('connectionDelete', { connectionId })).userErrors).toMatchObject([{ code: 'IN_USE' }]);
  });

  test('mistakes in a node are caught before publishing', async ({ weft }) => {
    await registerConnection(weft, 'api', { http: { baseUrl: 'http://127.0.0.1' } });
    await registerConnection(weft, 'db', database('postgres://a@127.0.0.1/b'));
    await registerConnection(weft, 'mail', { smtp: { host: '127.0.0.1', from: 'a@example.com' } });
    const http = { type: 'http', connection: 'api' };
    const sql = { type: 'sql', connection: 'db' };

    for (const [index, [node, code, key]] of [
      [{ ...http, connection: 'db' }, 'CAPABILITY_UNKNOWN', 'connection'],
      [{ ...sql, connection: 'mail', query: 'SELECT 1' }, 'CAPABILITY_UNKNOWN', 'connection'],
      [email({ connection: 'api' }), 'CAPABILITY_UNKNOWN', 'connection'],
      [email({ to: undefined }), 'INPUT_MISSING', 'to'],
      [{ ...sql, query: 'SELECT :id' }, 'INPUT_MISSING', 'inputMapping'],
      [{ ...sql, query: 'SELECT 1; SELECT 2' }, 'IR_INVALID', 'query'],
      [{ ...sql, query: "SELECT '{{value}}'" }, 'IR_INVALID', 'query'],
      [{ ...http, url: 'http://127.0.0.1' }, 'IR_INVALID', 'url'],
      [{ ...http, path: '{% if value %}/a{% endif %}' }, 'IR_INVALID', 'path'],
      [{ ...http, headers: { Host: 'a' } }, 'IR_INVALID', 'headers/Host'],
      [{ ...http, headers: '$.value' }, 'IR_INVALID', 'headers'],
      [{ ...http, body: {} }, 'IR_INVALID', 'body'],
      [{ ...http, method: 'POST', body: '{"a": "{{value}}"}' }, 'IR_INVALID', 'body'],
    ].entries() as Iterable<[number, [object, string, string]]>) {
      const nodes = [
        { id: 'call', ...node },
        { id: 'done', type: 'end' },
      ];
      const workflow = await weft.create(chain(nodes, { id: `flow${index}`, stateSchema: anyValue }));
      expect((await workflow.read()).draft.diagnostics).toMatchObject([{ code, path: `/nodes/1/${key}` }]);
    }
  });

  test("a tenant's connections pass the guard, and the operator's reach what they name", async ({ launch }) => {
    const { weft } = await launch({ egressAllow: [] });
    const { port, sockets } = await startTcpServer((socket) => socket.destroy());
    const url = `http://127.0.0.1:${port}`;

    for (const server of [
      { http: { baseUrl: url } },
      { webhook: { url, secret: SECRET } },
      { smtp: { host: 'localhost', port, from: 'a@example.com' } },
      database(`postgres://a@127.0.0.1:${port}/b`),
    ]) {
      const id = await registerConnection(weft, Object.keys(server)[0], server);
      expect((await tryConnection(weft, id, { to: 'b@example.com' })).error.code).toBe('EGRESS_DENIED');
    }
    expect((await runNode(weft, { type: 'http', url })).error.code).toBe('EGRESS_DENIED');
    expect(sockets).toEqual([]);

    await registerConnection(weft.operator, 'mail', { smtp: (await startMailServer()).smtp });
    expect((await runNode(weft, email())).error).toBeNull();
  });
});

describe('email', () => {
  test('arrives with its text, under the id that the step gives', async ({ weft }) => {
    const { smtp, mails } = await startMailServer();
    await registerConnection(weft, 'mail', { smtp });
    const node = email({ to: ['$.value', 'bo@example.com'], subject: '退款 done', message: '"Hi" \\ 你好\n.\nBye' });

    const { answer } = await runNode(weft, node, { value: 'ann@example.com' }, anyValue);

    expect(mails).toMatchObject([
      {
        from: { name: 'Help desk', address: 'desk@example.com' },
        recipients: ['ann@example.com', 'bo@example.com'],
        subject: '退款 done',
        text: '"Hi" \\ 你好\n.\nBye\n',
        messageId: answer.messageId,
      },
    ]);
  });

  test('a mapped value adds no recipient or header, and names no file or URL', async ({ weft, tools }) => {
    const { smtp, mails } = await startMailServer();
    await registerConnection(weft, 'mail', { smtp });
    const send = (keys, value) => runNode(weft, email(keys), { value }, anyValue);
    const [one, other] = ['a@example.com', 'b@example.com'];

    for (const value of [`${one}, ${other}`, `${one}\r\nBcc: ${other}`, `${one} <${other}>`, [one, other], null]) {
      expect((await send({ to: '$.value' }, value)).error.code).toBe('REQUEST_INVALID');
    }
    await send({ subject: '$.value' }, `Hi\r\nBcc: ${other}`);
    await send({ message: '$.value' }, { href: tools.url });

    expect(mails).toMatchObject([
      { subject: `Hi Bcc: ${other}`, recipients: ['ann@example.com'] },
      { text: `{"href":"${tools.url}"}\n` },
    ]);
    expect(tools.calls).toEqual([]);
  });

  test('a 4xx may be tried again with the same Message-ID, and a 5xx is not', async ({ weft }) => {
    const ids = [];
    const answers = [refusal(451, 'Later'), refusal(554, 'Never')];
    const { smtp } = await startMailServer({
      onData: (stream, _, done) =>
        stream.toArray().then((chunks) => {
          ids.push(/^Message-ID:\s+(.*)/m.exec(chunks.join(''))[1]);
          done(answers.shift());
        }),
    });
    await registerConnection(weft, 'mail', { smtp });

    const { error } = await runNode(weft, email({ retry: { maxAttempts: 5, backoffMs: 1 } }));

    expect(error).toMatchObject({ code: 'SMTP_ERROR', message: expect.stringContaining('554 Never') });
    expect(ids).toEqual([ids[0], ids[0]]);
  });

  test('a refused recipient fails the step, and the others do not get it twice', async ({ weft }) => {
    const { smtp, mails } = await startMailServer({
      onRcptTo: ({ address }, _, done) => done(address.startsWith('gone') ? refusal(450, 'Full') : null),
    });
    await registerConnection(weft, 'mail', { smtp });
    const retry = { maxAttempts: 3, backoffMs: 1, on: ['SMTP_ERROR'] };

    const { error } = await runNode(weft, email({ to: ['ann@example.com', 'gone@example.com'], retry }));

    expect(error.message).toContain('refused gone@example.com');
    expect(mails).toHaveLength(1);
  });

  test('a password that the server echoes is hidden', async ({ weft }) => {
    const { smtp } = await startMailServer({
      onAuth: ({ password }, _, done) => done(refusal(535, `Bad ${password}`)),
    });
    await registerConnection(weft, 'mail', { smtp: { ...smtp, user: 'desk', password: 'hunter2-pw' } });

    expect((await runNode(weft, email())).error.message).toContain('535 Bad [secret]');
  });

  test.for(['TLS', 'STARTTLS'])('%s checks the certificate against the host name', async (security, { weft }) => {
    const { key, cert } = await createCertificate();
    const { smtp, mails } = await startMailServer({ key, cert, secure: security === 'TLS' });
    const errorWith = async (name, keys) => {
      const id = await registerConnection(weft, name, { smtp: { ...smtp, security, ...keys } });
      return (await tryConnection(weft, id, { to: 'ann@example.com' })).error?.message;
    };

    expect(await errorWith('untrusted', { host: 'localhost' })).toContain('not from a trusted authority');
    expect(await errorWith('misnamed', { ca: cert })).toContain('for another host name');
    expect(await errorWith('right', { host: 'localhost', ca: cert })).toBeUndefined();
    expect(mails).toMatchObject([{ secure: true }]);
  });

  test('nothing is sent to a server that lacks STARTTLS', async ({ weft }) => {
    const { smtp, mails } = await startMailServer({ disabledCommands: ['STARTTLS'] });
    await registerConnection(weft, 'mail', { smtp: { ...smtp, security: null } });

    expect((await runNode(weft, email())).error.code).toBe('SMTP_ERROR');
    expect(mails).toEqual([]);
  });

  test.for([
    ['cuts the connection', (socket) => socket.end('220 Hello\r\n')],
    ['never ends its reply', (socket) => socket.write('2'.repeat(2_000_000))],
  ])('a server that %s fails the step', async ([, serve], { weft }) => {
    const { port } = await startTcpServer(serve);
    await registerConnection(weft, 'mail', { smtp: { host: '127.0.0.1', port, from: 'a@example.com' } });

    expect((await runNode(weft, email())).error.code).toBe('CONNECTION_FAILED');
  });

  test('a cancel closes the connection', async ({ weft }) => {
    const arrival = createGate();
    const { port, sockets } = await startTcpServer(arrival.open);
    await registerConnection(weft, 'mail', { smtp: { host: '127.0.0.1', port, from: 'a@example.com' } });
    const run = await startCall(weft, email({ timeoutMs: 600_000 }));
    await arrival.opened;

    await Promise.all([once(sockets[0].resume(), 'close'), run.cancel()]);

    expect(await run.status()).toBe('CANCELLED');
  });
});

describe('a webhook', () => {
  test('is verified by the Standard Webhooks library, and keeps its id over a 429', async ({ weft, tools }) => {
    const answers = [reply(429), reply(204)];
    tools.route('POST /in', () => answers.shift());
    await registerConnection(weft, 'hook', { webhook: { url: `${tools.url}/in`, secret: SECRET } });
    const node = hook({
      to: '#sales',
      subject: 'Won',
      message: { note: '"你好"\n' },
      retry: { maxAttempts: 2, backoffMs: 1 },
    });

    const { answer } = await runNode(weft, node);

    const payload = { to: ['#sales'], subject: 'Won', message: { note: '"你好"\n' } };
    expect(tools.calls.map(({ text, headers }) => new Webhook(SECRET).verify(text, headers))).toEqual([
      payload,
      payload,
    ]);
    expect(tools.calls.map(({ headers }) => headers['webhook-id'])).toEqual([answer.messageId, answer.messageId]);
  });

  test.for([302, 500])(
    'that answers %i has failed, and is not called again unasked',
    async (status, { weft, tools }) => {
      tools.route('/in', reply(status, SECRET, { location: '/elsewhere' }));
      await registerConnection(weft, 'hook', { webhook: { url: `${tools.url}/in`, secret: SECRET } });

      const { error } = await runNode(weft, hook({ retry: undefined }));

      expect(error.message).toContain(`status ${status}: [secret]`);
      expect(tools.calls).toHaveLength(1);
    },
  );
});
