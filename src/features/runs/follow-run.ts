import { runTopic } from '../../engine/topics.js';
import type { RequestContext } from '../context.js';
import { follow } from '../follow.js';
import { EventReader } from './event-feed.js';
import type { RunEvent } from './event-pages.js';
import { requireRun } from './runs.js';

export type { RunEvent };

/** Every event after `after`, once and in order. Only stored rows are sent: a notification just says to read again. */
export async function followRun(
  ctx: RequestContext,
  { runId, after }: { runId: string; after?: number | null },
): Promise<AsyncIterable<RunEvent>> {
  await ctx.transaction((tx) => requireRun(ctx, tx, runId, 'read'));

  const reader = new EventReader(ctx, runId, Math.max(after ?? 0, 0));
  return follow(
    ctx,
    runTopic(runId),
    (notices) => reader.read(notices),
    () => reader.notice(),
  );
}
