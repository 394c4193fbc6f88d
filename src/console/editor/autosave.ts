import type { JsonObject } from '../api/json.js';
import type { DraftServer, Failure, Stored } from './draft-server.js';
import { isSameIr } from './history.js';

const PAUSE_MS = 700;
const LONGEST_RETRY_MS = 15_000;

export type SaveState = { kind: 'saved' | 'saving' } | Failure | { kind: 'conflict'; theirs: Stored };

/** Keeps the server's draft in step with an IR, one save at a time. It never saves over a draft that it has not seen. */
export function createAutosave(server: DraftServer, opened: Stored, onChange: () => void) {
  let stored = opened;
  let wanted = opened.ir;
  let state: SaveState = { kind: 'saved' };
  /** Sent since `stored` with no answer, so any one of them may be on the server. */
  const unanswered = new Set<JsonObject>();
  let saving: Promise<void> | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let retryMs = PAUSE_MS;
  let isStopped = false;

  const isBehind = () => unanswered.size > 0 || !isSameIr(wanted, stored.ir);

  function saveIn(ms: number) {
    clearTimeout(timer);
    if (!isStopped) timer = setTimeout(() => void save(), ms);
  }

  function accept(draft: Stored): SaveState {
    stored = draft;
    unanswered.clear();
    retryMs = PAUSE_MS;
    return { kind: isBehind() ? 'saving' : 'saved' };
  }

  async function send(ir: JsonObject): Promise<SaveState> {
    const answer = await server.save(ir, stored.revision);
    if (answer.kind === 'stored') return accept(answer);
    if (answer.kind === 'lost') unanswered.add(ir);
    if (answer.kind !== 'stale') return answer;

    const theirs = await server.read();
    if (theirs.kind !== 'stored') return theirs;
    const isKnown = [ir, stored.ir, ...unanswered].some((known) => isSameIr(known, theirs.ir));
    return isKnown ? accept(theirs) : { kind: 'conflict', theirs };
  }

  function save(): Promise<void> {
    if (saving || state.kind === 'conflict' || state.kind === 'saved') return saving ?? Promise.resolve();
    clearTimeout(timer);
    const ir = wanted;
    saving = (isBehind() ? send(ir) : Promise.resolve(accept(stored))).then((next) => {
      saving = undefined;
      state = next.kind === 'refused' && wanted !== ir ? { kind: 'saving' } : next;
      if (state.kind === 'saving') saveIn(PAUSE_MS);
      if (state.kind === 'lost') saveIn((retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS)));
      onChange();
    });
    return saving;
  }

  /** Saves without a pause. True once the server has all of it. */
  async function flush(): Promise<boolean> {
    await saving;
    do await save();
    while (state.kind === 'saving' && !isStopped);
    return state.kind === 'saved';
  }

  return {
    read: () => ({ stored, state }),
    want(ir: JsonObject) {
      wanted = ir;
      if (state.kind === 'saved') state = { kind: 'saving' };
      saveIn(PAUSE_MS);
    },
    flush,
    /** As `flush`, and a draft that has been saved elsewhere since is a conflict, though nothing here is unsaved. */
    async confirm(): Promise<boolean> {
      if (!(await flush())) return false;
      const seen = stored;
      const theirs = await server.read();
      // After an edit meanwhile, its save finds that out.
      if (theirs.kind !== 'stored' || stored !== seen || state.kind !== 'saved') return flush();
      state = isSameIr(theirs.ir, seen.ir) ? accept(theirs) : { kind: 'conflict', theirs };
      onChange();
      return state.kind === 'saved';
    },
    halt(theirs: Stored) {
      state = { kind: 'conflict', theirs };
    },
    /** Takes this for what the server has, and `ir` for what it should have. It is the only way out of a conflict. */
    rebase(draft: Stored, ir: JsonObject) {
      wanted = ir;
      state = accept(draft);
      saveIn(0);
    },
    /** Gives the function that stops it. */
    start: () => {
      isStopped = false;
      return () => {
        isStopped = true;
        clearTimeout(timer);
      };
    },
  };
}
