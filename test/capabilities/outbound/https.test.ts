import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import tls, { type ConnectionOptions, type TLSSocket } from 'node:tls';
import { expect, onTestFinished, vi } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { createEndpoint } from '../../../src/capabilities/outbound/endpoint.js';
import { createGuard } from '../../../src/capabilities/outbound/guard.js';
import { createSend } from '../../../src/capabilities/outbound/send.js';
import { createCertificate, registerConnection, tryConnection } from '../../support/connections.js';
import { reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';

/** Does what NODE_EXTRA_CA_CERTS does, which Node reads only at its start. */
function trust(ca: string) {
  const { connect } = tls;
  const spy = vi
    .spyOn(tls, 'connect')
    .mockImplementation((options) => connect({ ...(options as ConnectionOptions), ca }));
  onTestFinished(() => spy.mockRestore());
}

async function startHttpsServer() {
  const { key, cert } = await createCertificate();
  const names = [];
  const server = createServer({ key, cert }, ({ socket }, response) => {
    names.push((socket as TLSSocket).servername);
    response.writeHead(200, { connection: 'close' }).end('Hello');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  return { cert, port, names };
}

test('HTTPS sends nothing until the certificate is trusted and is for the host name', async ({ weft }) => {
  const { cert, port, names } = await startHttpsServer();
  const call = async (name: string, host: string) =>
    tryConnection(weft, await registerConnection(weft, name, { http: { baseUrl: `https://${host}:${port}` } }));

  expect((await call('untrusted', 'localhost')).error.message).toContain('not from a trusted authority');
  trust(cert);
  expect((await call('misnamed', '127.0.0.1')).error.message).toContain('for another host name');
  expect((await call('right', 'localhost')).result.body).toBe('Hello');
  expect(names).toEqual(['localhost']);
});

test('a failed handshake leaves a call unsent, unless a server had it before', async ({ tools }) => {
  const secure = `https://localhost:${(await startHttpsServer()).port}`;
  tools.route('POST /pay', reply(303, '', { location: secure }));
  const guard = createGuard(['127.0.0.1']);
  onTestFinished(() => guard.close());
  const post = (url: string) =>
    createSend(
      guard,
      'tenant',
      defaultLimits,
    )(createEndpoint({ kind: 'tool', name: 'pay', global: false }, url, {}), {
      method: 'POST',
      url: new URL(url),
      headers: {},
      signal: new AbortController().signal,
    });

  await expect(post(secure)).rejects.toMatchObject({ options: { unsent: true } });
  await expect(post(`${tools.url}/pay`)).rejects.toMatchObject({ options: { unsent: false } });
});
