import { once } from 'node:events';
import { type Socket, connect, isIP } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { Client } from 'pg';
import { StepError } from '../../../base/errors.js';
import type { Limits } from '../../../base/limits.js';
import { type Dial, hostOf } from '../../outbound/dial.js';
import { sizeFailure } from '../../outbound/failures.js';
import type { Connection } from '../connection.js';
import { Wire } from './wire.js';

export interface SessionOptions {
  dial: Dial;
  limits: Limits;
  signal: AbortSignal;
}

const SSL_REQUEST = 80_877_103;
const CANCEL_REQUEST = 80_877_102;
const CANCEL_TIMEOUT_MS = 5000;

/** Each use has a session of its own, so nothing that a statement sets, locks or leaves behind reaches another. */
export async function withSession<Result>(
  connection: Connection<'POSTGRES'>,
  { dial, limits, signal }: SessionOptions,
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  const socket = await dial(connection.endpoint, signal);
  const server = { host: socket.remoteAddress, port: Number(socket.remotePort) };
  let cancelKey: number[] | undefined;
  try {
    const failure = () => sizeFailure(connection.endpoint.subject, limits, 'Select fewer rows or columns');
    const limit = { bytes: limits.responseBytes, failure };
    const client = createClient(connection, new Wire(await secure(socket, connection, signal), limit));
    client.connection.once('backendKeyData', ({ processID, secretKey }: { processID: number; secretKey: number }) => {
      cancelKey = [processID, secretKey];
    });
    await client.connect();
    const result = await work(client);
    client.connection.end();
    return result;
  } catch (error) {
    // A server that is busy with a statement does not notice that its client has gone.
    if (cancelKey) cancel(server, cancelKey);
    throw error;
  } finally {
    socket.destroy();
  }
}

/** The driver fills whatever it is not given from PGPASSWORD, PGOPTIONS, ~/.pgpass and their like, which are Weft's. */
function createClient({ url: { user, password, database } }: Connection<'POSTGRES'>, wire: Wire): Client {
  const client = new Client({
    stream: () => wire,
    user,
    password: () => password,
    ssl: false,
    sslnegotiation: 'postgres',
  });
  // Each error also fails the query that is under way, or the next.
  client.on('error', () => {});
  return Object.assign(client, { getStartupConf: () => ({ user, database, application_name: 'weft' }) });
}

async function secure(socket: Socket, { url, ca, endpoint }: Connection<'POSTGRES'>, signal: AbortSignal) {
  if (url.sslMode === 'disable') return socket;
  const verified = url.sslMode === 'verify-full' || ca !== undefined;
  socket.write(packet(SSL_REQUEST));
  const [reply] = (await Promise.race([once(socket, 'data'), once(socket, 'close')])) as [Buffer | boolean];
  if (String(reply) === 'N' && url.sslMode === 'prefer' && !verified) return socket;
  if (String(reply) === 'N') {
    throw new StepError('CONNECTION_FAILED', `${endpoint.subject} needs TLS, which its server does not offer.`, {
      hint: "Ask a developer to check the connection's sslmode.",
    });
  }
  if (String(reply) !== 'S') throw new Error('The server does not speak the protocol');

  const host = hostOf(endpoint);
  const tls = connectTls({ socket, host, servername: isIP(host) ? undefined : host, ca, rejectUnauthorized: verified });
  tls.on('error', () => {});
  await once(tls, 'secureConnect', { signal });
  return tls;
}

/** It goes to the very address that the session had, which the guard has admitted. */
function cancel(server: { host?: string; port: number }, key: number[]): void {
  if (server.host === undefined) return;
  connect({ ...server, signal: AbortSignal.timeout(CANCEL_TIMEOUT_MS) })
    .on('error', () => {})
    .end(packet(CANCEL_REQUEST, ...key));
}

function packet(...numbers: number[]): Buffer {
  const bytes = Buffer.alloc(4 + 4 * numbers.length);
  for (const [index, number] of [bytes.length, ...numbers].entries()) bytes.writeInt32BE(number, 4 * index);
  return bytes;
}
