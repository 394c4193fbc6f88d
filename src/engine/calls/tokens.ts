const BATCH_MS = 200;
const BATCH_CHARACTERS = 64;

export interface TokenBatcher {
  add(text: string): void;
  flush(): void;
}

/** Joins a model's tokens into fewer events, since each event is a row. */
export function batchTokens(emit: (text: string) => void): TokenBatcher {
  let held = '';
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (held !== '') emit(held);
    held = '';
  }

  return {
    flush,
    add(text) {
      held += text;
      if (held.length >= BATCH_CHARACTERS) flush();
      else if (held !== '') timer ??= setTimeout(flush, BATCH_MS);
    },
  };
}
