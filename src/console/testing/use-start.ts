import { randomId } from '@mantine/hooks';
import { useRef, useState } from 'react';

/**
 * Starts one run for one wish to. A call while another is under way does nothing, and a request that is repeated
 * because its answer was lost goes under the same idempotency key.
 */
export function useStart(beforeStart: (() => Promise<boolean>) | undefined) {
  const [phase, setPhase] = useState<'idle' | 'busy' | 'unsaved'>('idle');
  const isBusy = useRef(false);
  const last = useRef<{ request: string; key: string }>(undefined);

  /** `request` is all that makes this run differ from another. */
  async function start<Payload>(request: unknown, send: (idempotencyKey: string) => Promise<Payload | undefined>) {
    if (isBusy.current) return undefined;
    isBusy.current = true;
    setPhase('busy');
    let isSaved = false;
    try {
      isSaved = (await beforeStart?.()) ?? true;
      if (!isSaved) return undefined;
      const printed = JSON.stringify(request);
      if (last.current?.request !== printed) last.current = { request: printed, key: randomId(`${Date.now()}-`) };
      const payload = await send(last.current.key);
      if (payload) last.current = undefined;
      return payload;
    } finally {
      isBusy.current = false;
      setPhase(isSaved ? 'idle' : 'unsaved');
    }
  }

  const unsaved = { code: 'DRAFT_UNSAVED', message: 'The draft could not be saved, so nothing was started.' };
  return { start, busy: phase === 'busy', refusals: phase === 'unsaved' ? [unsaved] : [] };
}
