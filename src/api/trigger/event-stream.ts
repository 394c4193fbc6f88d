import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { FastifyReply } from 'fastify';
import { messageOf } from '../../base/errors.js';
import { required } from '../../base/required.js';
import { withinTime } from '../../base/within-time.js';
import type { RequestContext } from '../../features/context.js';
import type { RunEvent } from '../../features/runs/follow-run.js';
import { describeRun, lookAtRun } from '../../features/runs/http-trigger.js';
import { stepIdOf } from '../../features/runs/steps.js';
import { formatError } from '../format-error.js';

/** A reader that takes nothing for this many heartbeats is dropped. It loses nothing, since it can resume. */
const STALLED_BEATS = 4;
const HEARTBEAT = ':\n\n';

/** Sends events as server-sent events, and asks for the next only once the connection has room for it. */
export async function streamEvents(
  ctx: RequestContext,
  reply: FastifyReply,
  events: AsyncIterable<RunEvent>,
): Promise<void> {
  const { heartbeatMs } = ctx.limits;
  const signal = required(ctx.signal);
  const response = begin(reply);
  const iterator = events[Symbol.asyncIterator]();
  const stop = () =>
    void iterator.return?.().catch((error: unknown) => ctx.log.debug({ err: error }, 'A stream ended'));
  const beating = setInterval(() => response.writableNeedDrain || response.write(HEARTBEAT), heartbeatMs);
  signal.addEventListener('abort', stop);

  try {
    while (!signal.aborted) {
      const next = await iterator.next();
      if (next.done) break;
      const { sequence, type } = next.value;
      const data = JSON.stringify(await describeEvent(ctx, next.value));
      const hasRoom = response.write(`id: ${sequence}\nevent: ${type}\ndata: ${data}\n\n`);
      if (!hasRoom && !(await drains(response, signal, heartbeatMs * STALLED_BEATS))) break;
    }
  } catch (error) {
    const errors = signal.aborted ? undefined : [formatError(ctx.log, { message: messageOf(error) }, error)];
    if (errors) response.write(`event: error\ndata: ${JSON.stringify({ errors })}\n\n`);
  } finally {
    clearInterval(beating);
    signal.removeEventListener('abort', stop);
    stop();
    // An orderly end would wait for a reader that is not reading.
    if (response.writableNeedDrain) response.destroy();
    else response.end();
  }
}

function begin(reply: FastifyReply): ServerResponse {
  const response = reply.hijack().raw;
  for (const [name, value] of Object.entries(reply.getHeaders())) response.setHeader(name, required(value));
  // Its headers are gone before a stopping server could ask for the connection to be closed after it.
  response.shouldKeepAlive = false;
  response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }).write(HEARTBEAT);
  return response;
}

function drains(response: ServerResponse, signal: AbortSignal, withinMs: number): Promise<boolean> {
  const drained = withinTime(withinMs, (late) => once(response, 'drain', { signal: AbortSignal.any([signal, late]) }));
  return drained.then(Boolean, () => false);
}

/** The last event brings the result, so that a caller needs no other request. */
async function describeEvent(ctx: RequestContext, event: RunEvent) {
  const { runId, sequence, type, at, nodeId, attempt, text, step, replyId, replaces } = event;
  const run = type === 'RUN_FINISHED' ? await describeRun(ctx, await lookAtRun(ctx, runId)) : undefined;
  const reply = replyId === null ? undefined : { replyId, replaces };
  const ofStep = step && { id: stepIdOf(step), status: step.status };
  return { sequence, type, at, nodeId, attempt, text, ...reply, step: ofStep, run };
}
