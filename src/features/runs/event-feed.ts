/**
 * The subscribers of one run in one process share their reads. Whoever runs out of events reads a page, and hands it to
 * every other that it fits. A subscriber gets only what was read after it joined, and so after it was authorised.
 */
import { ensure } from '../../base/ensure.js';
import type { Database } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { type EventPage, type RunEvent, selectEventPage } from './event-pages.js';

interface Feed {
  readers: Set<EventReader>;
  /** Settles when the one read under way does, and never fails. */
  reading?: Promise<unknown>;
}

const feedsOf = new WeakMap<Database, Map<string, Feed>>();

/** One subscriber's place in the events of a run that it has been found to have the right to read. */
export class EventReader {
  #unsent: RunEvent[] = [];
  #notices = 0;
  /** How many notices had come when the last read began that left nothing stored. */
  #noticesAnswered = -1;
  #isAtEnd = false;

  constructor(
    private readonly ctx: RequestContext,
    private readonly runId: string,
    private lastRead: number,
  ) {}

  /** Call it the moment that a notice comes: only a read that begins later can answer it. */
  notice(): void {
    this.#notices++;
  }

  /** Gives what is stored each time that `wakes` does, until the run's events end. */
  async *read(wakes: AsyncIterator<unknown>): AsyncGenerator<RunEvent, void> {
    const feeds = feedsOf.get(this.ctx.db) ?? new Map<string, Feed>();
    feedsOf.set(this.ctx.db, feeds);
    const feed = ensure(feeds, this.runId, (): Feed => ({ readers: new Set() }));
    feed.readers.add(this);
    try {
      while (!(await wakes.next()).done) {
        while (this.#unsent.length > 0 || this.#isBehind()) {
          if (this.#unsent.length > 0) yield* this.#unsent.splice(0);
          else await (feed.reading ?? this.#readForAll(feed));
        }
        if (this.#isAtEnd) return;
      }
    } finally {
      feed.readers.delete(this);
      if (feed.readers.size === 0) feeds.delete(this.runId);
    }
  }

  #isBehind(): boolean {
    return !this.#isAtEnd && this.#noticesAnswered < this.#notices;
  }

  /** Its failure is this subscriber's alone. The others wake, and one of them reads. */
  #readForAll(feed: Feed): Promise<void> {
    const { ctx, runId, lastRead: after } = this;
    const readers = [...feed.readers].map((reader) => ({ reader, notices: reader.#notices }));
    const read = ctx
      .transaction((tx) => selectEventPage(ctx, tx, runId, after))
      .then((page) => readers.forEach(({ reader, notices }) => reader.#accept(page, after, notices)))
      .finally(() => (feed.reading = undefined));
    feed.reading = read.catch(() => {});
    return read;
  }

  /** A slow subscriber takes no more than it has room for, and later reads the rest for itself. */
  #accept({ events, last, rest }: EventPage, after: number, notices: number): void {
    if (this.lastRead < after || this.#unsent.length >= this.ctx.limits.pageSize) return;
    this.#unsent.push(...events.filter(({ sequence }) => sequence > this.lastRead));
    this.lastRead = Math.max(this.lastRead, last);
    if (rest === 'future') this.#noticesAnswered = notices;
    if (rest === 'none') this.#isAtEnd = true;
  }
}
