import { once } from 'node:events';
import { type Socket, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

export async function registerConnection(client, name: string, server: object) {
  return (await client.mutate('connectionRegister', { name, ...server }, 'connection { id }')).connection.id;
}

export async function tryConnection(client, connectionId: string, input = {}) {
  return (await client.mutate('connectionTry', { connectionId, ...input }, 'trial { result error { code message } }'))
    .trial;
}

/** A key, and a certificate for `localhost` that is its own authority. */
export async function createCertificate() {
  const { generate } = await import('selfsigned');
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: 'localhost' }] }],
  });
  return { key, cert };
}

/** A mail server on a free loopback port, for this test. `options` are those of smtp-server. */
export async function startMailServer(options = {}) {
  const mails = [];
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    ...(await createCertificate()),
    onData(stream, { envelope, secure, user }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      void buffer(stream).then(async (raw) => {
        mails.push({ ...(await PostalMime.parse(raw)), recipients, secure, user });
        done();
      });
    },
    ...options,
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise<void>((resolve) => server.close(resolve)));
  const { port } = server.server.address();
  return { mails, smtp: { host: '127.0.0.1', port, security: 'NONE', from: 'Help desk <desk@example.com>' } };
}

/** A bare TCP server on a free loopback port, for this test. */
export async function startTcpServer(serve: (socket: Socket) => void) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    serve(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { port: server.address().port, sockets };
}
