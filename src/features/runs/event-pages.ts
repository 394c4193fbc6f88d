import type { Event, Step, Transaction } from '../../db/database.js';
import { isFinal } from '../../engine/status.js';
import { readIfFull } from '../../engine/trace/detail.js';
import { readEventTexts } from '../../engine/trace/read-events.js';
import type { Services } from '../context.js';
import { shareSteps } from './shared-steps.js';

export type RunEvent = Omit<Event, 'text'> & { text: string | null; step: Step | null };

export interface EventPage {
  events: RunEvent[];
  /** The sequence that it reaches. */
  last: number;
  /** What comes after them: more that are stored, those that are yet to happen, or none. */
  rest: 'stored' | 'future' | 'none';
}

/** It takes no actor, since all who may read a run see the same events. */
export async function selectEventPage(
  { engine, limits }: Pick<Services, 'engine' | 'limits'>,
  tx: Transaction,
  runId: string,
  after: number,
): Promise<EventPage> {
  const run = await tx.run.findUnique({ where: { id: runId }, select: { status: true, lastEvent: true } });
  if (!run) return { events: [], last: after, rest: 'none' };

  // A run's status and its last event are committed together, so a final status means that no more will come.
  const isOver = isFinal(run.status);
  const last = Math.min(run.lastEvent, after + limits.pageSize);
  const rest = last < run.lastEvent ? 'stored' : isOver ? 'none' : 'future';
  if (last <= after) return { events: [], last: after, rest };

  const read = async () => [await selectEvents(engine, tx, runId, { gt: after, lte: last })];
  const [events] = await (isOver ? readIfFull(tx, [runId], (id) => id, read) : read());
  return events ? { events, last, rest } : { events: [], last: after, rest: 'none' };
}

/** Events are resolved one at a time, which leaves a loader nothing to batch, so their steps are read here. */
async function selectEvents(
  engine: Services['engine'],
  tx: Transaction,
  runId: string,
  sequence: { gt: number; lte: number },
): Promise<RunEvent[]> {
  const events = await tx.event.findMany({ where: { runId, sequence }, orderBy: { sequence: 'asc' } });
  const numbers = [...new Set(events.flatMap(({ stepNumber }) => stepNumber ?? []))];
  const where = { runId, number: { in: numbers } };
  const steps = numbers.length > 0 ? await tx.step.findMany({ where, orderBy: { number: 'asc' } }) : [];
  shareSteps(steps);
  const stepsByNumber = new Map<number | null, Step>(steps.map((step) => [step.number, step]));
  const texts = await readEventTexts(tx, engine, events);
  return events.map((event, index) => ({
    ...event,
    text: texts[index] ?? null,
    step: stepsByNumber.get(event.stepNumber) ?? null,
  }));
}
