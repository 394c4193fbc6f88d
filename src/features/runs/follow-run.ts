import type { Event, Step, Transaction } from '../../db/database.js';
import { isFinal } from '../../engine/status.js';
import { runTopic } from '../../engine/topics.js';
import { readIfFull } from '../../engine/trace/detail.js';
import { readEventTexts } from '../../engine/trace/read-events.js';
import type { RequestContext } from '../context.js';
import { follow } from '../follow.js';
import { requireRun } from './runs.js';

type Range = { gt: number; lte: number };

export type RunEvent = Omit<Event, 'text'> & { text: string | null; step: Step | null };

/** Every event after `after`, once and in order. Only stored rows are sent: a notification just says to read again. */
export async function followRun(
  ctx: RequestContext,
  { runId, after }: { runId: string; after?: number | null },
): Promise<AsyncIterable<RunEvent>> {
  await ctx.transaction((tx) => requireRun(ctx, tx, runId, 'read'));

  return follow(ctx, runTopic(runId), async function* (notices) {
    let sent = Math.max(after ?? 0, 0);
    while (!(await notices.next()).done) {
      // A run's status and its last event are committed together, so a final status means that no more will come.
      const run = await ctx.transaction((tx) =>
        tx.run.findUnique({ where: { id: runId }, select: { status: true, lastEvent: true } }),
      );
      if (!run) return;
      const { status, lastEvent } = run;
      while (sent < lastEvent) {
        const range = { gt: sent, lte: Math.min(lastEvent, sent + ctx.limits.pageSize) };
        const events = await ctx.transaction((tx) =>
          isFinal(status) ? selectKeptEvents(ctx, tx, runId, range) : selectEvents(ctx, tx, runId, range),
        );
        if (!events) return;
        yield* events;
        sent = range.lte;
      }
      if (isFinal(status)) return;
    }
  });
}

/** Undefined if the run has only its summary. */
async function selectKeptEvents(
  ctx: RequestContext,
  tx: Transaction,
  runId: string,
  sequence: Range,
): Promise<RunEvent[] | undefined> {
  const [events] = await readIfFull(
    tx,
    [runId],
    (id) => id,
    async () => [await selectEvents(ctx, tx, runId, sequence)],
  );
  return events;
}

/** Events are resolved one at a time, which leaves a loader nothing to batch, so their steps are read here. */
async function selectEvents(
  { engine }: RequestContext,
  tx: Transaction,
  runId: string,
  sequence: Range,
): Promise<RunEvent[]> {
  const events = await tx.event.findMany({ where: { runId, sequence }, orderBy: { sequence: 'asc' } });
  const numbers = new Set(events.flatMap(({ stepNumber }) => stepNumber ?? []));
  const steps = await tx.step.findMany({ where: { runId, number: { in: [...numbers] } } });
  const stepsByNumber = new Map<number | null, Step>(steps.map((step) => [step.number, step]));
  const texts = await readEventTexts(tx, engine, events);
  return events.map((event, index) => ({
    ...event,
    text: texts[index] ?? null,
    step: stepsByNumber.get(event.stepNumber) ?? null,
  }));
}
