import { type ReactNode, useState } from 'react';

/** One dialog at a time: render `shown`, and hand `close` to what is opened. */
export function useDialog(): { shown: ReactNode; open(this: void, dialog: ReactNode): void; close(this: void): void } {
  const [shown, open] = useState<ReactNode>(null);
  return { shown, open, close: () => open(null) };
}
