import type { Logger } from '../base/log.js';
import { CHANNEL, type Inbox } from './backend.js';
import type { Listener, Transaction } from './database.js';

/** The serial number keeps PostgreSQL from folding equal notifications of one transaction into one. */
type Message = [topic: string, payload: string, serial: number];

let lastSerial = 0;

/** Sent at commit, in order, to every process. PostgreSQL refuses 8,000 bytes or more, so send ids and not data. */
export function notify(tx: Transaction, topic: string, payload = ''): void {
  const message: Message = [topic, payload, ++lastSerial];
  tx.defer({ text: `SELECT pg_notify('${CHANNEL}', $1)`, values: [JSON.stringify(message)] });
}

/** Fans the one channel out to this process's listeners. */
export class Topics implements Inbox {
  private readonly listeners = new Map<string, Set<Listener>>();

  constructor(private readonly log: Logger) {}

  listen(topic: string, listener: Listener): () => void {
    const listeners = this.listeners.get(topic) ?? new Set();
    const guarded: Listener = (payload) => {
      try {
        listener(payload);
      } catch (err) {
        this.log.error({ err, topic }, 'a listener failed');
      }
    };
    this.listeners.set(topic, listeners.add(guarded));
    return () => {
      if (listeners.delete(guarded) && listeners.size === 0) this.listeners.delete(topic);
    };
  }

  deliver(message: string): void {
    try {
      const [topic, payload] = JSON.parse(message) as Message;
      for (const listener of this.listeners.get(topic) ?? []) listener(payload);
    } catch {
      this.log.warn('ignored a notification that Weft did not send');
    }
  }

  resume(): void {
    for (const listeners of this.listeners.values()) for (const listener of listeners) listener(undefined);
  }
}
