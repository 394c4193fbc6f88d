import type { Report } from '../../nodes/node-type.js';
import type { Usage } from '../../nodes/ports.js';
import type { TextStream } from '../trace/masking/mask.js';
import { throttleProgress } from './progress.js';
import { batchTokens } from './tokens.js';

interface Listener {
  tokenMask?: TextStream;
  onText(type: 'TOKEN' | 'PROGRESS', text: string): void;
  /** An event has been buffered that a subscriber wants now. */
  onNews(): void;
  onUsage(usage: Usage): void;
  onSignOfLife(): void;
}

export interface Reporter {
  report: Report;
  /** Gives out the tokens that are held, so that an event of another type comes after them. */
  flushTokens(): void;
  /** Not for a reply that broke off: what the mask holds back may be the start of a sensitive value. */
  complete(): void;
  close(): void;
}

/** Makes what one attempt reports into events. Once it is closed only usage is taken, since that has been paid for. */
export function createReporter(listener: Listener): Reporter {
  const { tokenMask } = listener;
  let open = true;
  const emit = (type: 'TOKEN' | 'PROGRESS') => (text: string) => {
    listener.onText(type, text);
    if (open) listener.onNews();
  };
  const tokens = batchTokens(emit('TOKEN'));
  const progress = throttleProgress(emit('PROGRESS'));

  return {
    report: {
      progress(text) {
        if (!open) return;
        listener.onSignOfLife();
        tokens.flush();
        progress.add(text);
      },
      token(text) {
        if (!open) return;
        listener.onSignOfLife();
        tokens.add(tokenMask ? tokenMask.push(text) : text);
      },
      usage: (usage) => listener.onUsage(usage),
    },
    flushTokens: () => tokens.flush(),
    complete: () => tokens.add(tokenMask?.end() ?? ''),
    close() {
      open = false;
      tokens.flush();
      progress.flush();
    },
  };
}
