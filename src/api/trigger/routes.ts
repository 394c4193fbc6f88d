import type { FastifyInstance, FastifyReply } from 'fastify';
import { requireCredential } from '../../access/actor.js';
import { UserError } from '../../base/errors.js';
import type { RequestContext } from '../../features/context.js';
import { followRun } from '../../features/runs/follow-run.js';
import { describeRun, findWorkflowToStart, lookAtRun, triggerRun } from '../../features/runs/http-trigger.js';
import { type Run, loadDetail } from '../../features/runs/runs.js';
import { admitCallers } from '../admit-callers.js';
import type { Gate } from '../limits/gate.js';
import { onRefusal, sendError } from '../refusals.js';
import { streamEvents } from './event-stream.js';
import { readJsonBody } from '../read-body.js';
import { readCount, readQuery } from './read-query.js';

const DEFAULT_WAIT_MS = 30_000;

const statuses: Record<string, number> = {
  BAD_REQUEST: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  TENANT_SUSPENDED: 403,
  NOT_PUBLISHED: 409,
  IDEMPOTENCY_CONFLICT: 409,
};

function statusOf({ code, path }: { code: string; path?: string }): number {
  const isAboutInput = path?.startsWith('input') ?? false;
  // The only limit that the input has no part in is that of the tenant's queue.
  if (code === 'LIMIT_EXCEEDED') return isAboutInput ? 413 : 429;
  if (code === 'NOT_FOUND' && !isAboutInput) return 404;
  return statuses[code] ?? 422;
}

type OfRun = { Params: { id: string } };
type OfWorkflow = { Params: { workspaceId: string; key: string }; Body: Buffer | undefined };

export async function triggerRoutes(server: FastifyInstance, { gate }: { gate: Gate }): Promise<void> {
  const contextOf = admitCallers(server, gate, requireCredential);

  // `curl -d` calls its body a form, so every body is read as JSON. A key is a header that no form can send.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  onRefusal(server, (refusal, reply) => {
    const path = refusal instanceof UserError && refusal.path !== undefined ? [refusal.path] : undefined;
    return sendError(reply, statusOf(refusal), refusal, path);
  });

  server.post<OfWorkflow>('/v1/workspaces/:workspaceId/workflows/:key/runs', async (request, reply) => {
    const ctx = contextOf(request);
    const workflowId = await findWorkflowToStart(ctx, request.params.workspaceId, request.params.key);
    const { waitMs, version, routingKey } = readQuery(request, ['waitMs', 'version', 'routingKey']);
    const run = await triggerRun(ctx, workflowId, {
      input: readJsonBody(request.body, ctx.limits),
      version,
      routingKey,
      idempotencyKey: request.headers['idempotency-key']?.toString(),
      waitMs: readCount(waitMs, 'waitMs') ?? DEFAULT_WAIT_MS,
    });
    void reply.header('location', `/v1/runs/${run.id}`);
    return sendRun(ctx, reply, run);
  });

  server.get<OfRun>('/v1/runs/:id', async (request, reply) => {
    const ctx = contextOf(request);
    const { waitMs } = readQuery(request, ['waitMs']);
    return sendRun(ctx, reply, await lookAtRun(ctx, request.params.id, readCount(waitMs, 'waitMs')));
  });

  server.get<OfRun>('/v1/runs/:id/events', { exposeHeadRoute: false }, async (request, reply) => {
    const ctx = contextOf(request);
    readQuery(request, []);
    const after = readCount(request.headers['last-event-id']?.toString() || undefined, 'Last-Event-ID') ?? 0;
    const release = gate.openStream(ctx);
    try {
      const { id, finishedAt, lastEvent } = await lookAtRun(ctx, request.params.id);
      // The one answer that keeps an EventSource from connecting again.
      if (finishedAt && (after >= lastEvent || (await loadDetail(ctx, id)) === 'SUMMARY')) {
        return await reply.code(204).send();
      }
      return await streamEvents(ctx, reply, await followRun(ctx, { runId: id, after }));
    } finally {
      release();
    }
  });
}

async function sendRun(ctx: RequestContext, reply: FastifyReply, run: Run): Promise<FastifyReply> {
  return reply.code(run.finishedAt ? 200 : 202).send(await describeRun(ctx, run));
}
