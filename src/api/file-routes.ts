import multipart from '@fastify/multipart';
import { create as contentDisposition } from 'content-disposition';
import type { FastifyInstance } from 'fastify';
import type { Services } from '../features/context.js';
import { downloadFile, downloadLinkedFile } from '../features/files/download.js';
import { uploadFile } from '../features/files/upload.js';
import type { Gate } from './limits/gate.js';
import { receiveUpload } from './receive-upload.js';
import { onRefusal, sendError } from './refusals.js';

const statuses: Record<string, number> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  TENANT_SUSPENDED: 403,
  NOT_FOUND: 404,
  LIMIT_EXCEEDED: 413,
};

/** A file is a stranger's bytes on Weft's own origin, so a browser may only save it. */
const inertHeaders = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; sandbox",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

export async function fileRoutes(
  server: FastifyInstance,
  { services, gate }: { services: Services; gate: Gate },
): Promise<void> {
  // Bodies are read by the route alone, and only for a caller who may upload.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', (_request, _body, done) => done(null));
  await server.register(multipart);

  onRefusal(server, (refusal, reply) => {
    // A client that is still sending would never get to read the answer.
    reply.request.raw.unpipe().resume();
    return sendError(reply, statuses[refusal.code] ?? 400, refusal);
  });

  server.post('/files', async (request, reply) => {
    const file = await uploadFile(await gate.admit(request), () => receiveUpload(request, services.limits));
    return reply.code(201).send(file);
  });

  server.get<{ Params: { id: string }; Querystring: { token?: unknown } }>('/files/:id', async (request, reply) => {
    const { id } = request.params;
    const { token } = request.query;
    const ctx = await gate.admit(request);
    const { name, mediaType, bytes } = await (typeof token === 'string'
      ? downloadLinkedFile(services, id, token)
      : downloadFile(ctx, id));
    const disposition = contentDisposition(name, { fallback: name.replace(/[^ -~]/gu, '_') });
    return reply
      .headers({ ...inertHeaders, 'content-type': mediaType, 'content-disposition': disposition })
      .send(bytes);
  });
}
