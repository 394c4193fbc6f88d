const KEPT_IN_FULL = 20;
const INTERVAL_MS = 1000;
const LONGEST_TEXT = 1000;

export interface ProgressThrottle {
  add(text: string): void;
  flush(): void;
}

/** Each event is a row. So after an attempt's first reports, only the latest of each interval is kept, and its last. */
export function throttleProgress(emit: (text: string) => void): ProgressThrottle {
  let count = 0;
  let held: string | undefined;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (held !== undefined) emit(held.length > LONGEST_TEXT ? `${held.slice(0, LONGEST_TEXT).toWellFormed()}…` : held);
    held = undefined;
  }

  return {
    flush,
    add(text) {
      held = text;
      if (++count <= KEPT_IN_FULL) flush();
      else timer ??= setTimeout(flush, INTERVAL_MS);
    },
  };
}
