import { useSyncExternalStore } from 'react';
import type { JsonObject } from '../api/json.js';
import { useViewer } from '../shell/viewer.js';

export interface Answer {
  comment: string;
  data: JsonObject;
  /** Whether a person has entered anything, as against the form filling in its own defaults. */
  isTouched: boolean;
}

const BLANK: Answer = { comment: '', data: {}, isTouched: false };

/** In memory alone, since a form may have sensitive fields. */
const unsent = new Map<string, Answer>();
/** One approval can have several cards at once, as in the editor's chat and its trace. */
const watchers = new Set<() => void>();

function watch(onChange: () => void): () => void {
  watchers.add(onChange);
  return () => void watchers.delete(onChange);
}

/** What has been typed for an approval. It is still there after a look at another page. Undefined forgets it. */
export function useAnswer(approvalId: string): [Answer, (change: Partial<Answer> | undefined) => void] {
  const key = `${useViewer().principal.id} ${approvalId}`;
  const answer = useSyncExternalStore(watch, () => unsent.get(key) ?? BLANK);
  function change(changed: Partial<Answer> | undefined) {
    if (changed) unsent.set(key, { ...(unsent.get(key) ?? BLANK), ...changed });
    else unsent.delete(key);
    for (const tell of watchers) tell();
  }
  return [answer, change];
}
