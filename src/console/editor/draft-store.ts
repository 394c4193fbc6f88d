import type { JsonObject } from '../api/json.js';
import type { Finding } from '../ir/finding.js';
import { type SaveState, createAutosave } from './autosave.js';
import type { DraftServer, Failure, Stored } from './draft-server.js';
import { type History, beginHistory, record, redo, undo } from './history.js';
import { parseIr, printIr } from './parse-ir.js';

const CHECK_PAUSE_MS = 500;

export interface DraftState extends History {
  /** The JSON view's text, until something else changes the IR. With a problem, `ir` is the last that it gave. */
  typed?: { text: string; problem?: string };
  findings: Finding[];
  stored: Stored;
  save: SaveState;
  isUnsaved: boolean;
  /** Counts the times that the history was begun anew. Any other undo has to begin with it. */
  generation: number;
}

/** Work that the server does not have, and the revision that it began from. */
export type Unsaved = { text: string; revision: number };

export type DraftStore = ReturnType<typeof createDraftStore>;

/** The draft in an open editor. Its functions never change, so handing them to a component does not render it again. */
export function createDraftStore(server: DraftServer, opened: Stored) {
  const listeners = new Set<() => void>();
  const autosave = createAutosave(server, opened, publish);
  let history = beginHistory(opened.ir);
  let generation = 0;
  let typed: DraftState['typed'];
  /** Stands in for the findings of a save, while there can be none. */
  let checked: { ir: JsonObject; over: Stored; findings: Finding[] } | undefined;
  let checkTimer: ReturnType<typeof setTimeout> | undefined;
  let state = snapshot();

  function snapshot(): DraftState {
    const { stored, state: save } = autosave.read();
    if (checked?.over !== stored || save.kind === 'saved') checked = undefined;
    const isUnsaved = save.kind !== 'saved' || typed?.problem !== undefined;
    return { ...history, typed, findings: (checked ?? stored).findings, stored, save, isUnsaved, generation };
  }

  function publish() {
    state = snapshot();
    clearTimeout(checkTimer);
    const isBlocked = state.save.kind === 'conflict' || state.save.kind === 'refused';
    if (isBlocked && checked?.ir !== state.ir) checkTimer = setTimeout(() => void check(state), CHECK_PAUSE_MS);
    for (const listener of listeners) listener();
  }

  async function check({ ir, stored }: DraftState) {
    const findings = await server.check(ir);
    if (!findings || ir !== history.ir) return;
    checked = { ir, over: stored, findings };
    publish();
  }

  function moveTo(next: History, text?: DraftState['typed']) {
    if (next.ir !== history.ir) autosave.want(next.ir);
    history = next;
    typed = text;
    publish();
  }

  /** Text that is not JSON yet would be lost to a change from elsewhere. */
  function change(next: History) {
    if (next !== history && typed?.problem === undefined) moveTo(next);
  }

  function type(text: string) {
    const parsed = parseIr(text);
    if ('problem' in parsed) moveTo(history, { text, problem: parsed.problem });
    else moveTo(record(history, parsed.ir, 'json-view'), { text });
  }

  return {
    read: () => state,
    subscribe: (listener: () => void) => (listeners.add(listener), () => void listeners.delete(listener)),
    start: autosave.start,
    edit: (ir: JsonObject, control?: string) => change(record(history, ir, control)),
    undo: () => change(undo(history)),
    redo: () => change(redo(history)),
    type,
    dropTyped: () => moveTo(history),
    /** True once the server has all that the editor shows. */
    flush: async () => (await autosave.flush()) && !state.isUnsaved,
    /** True if the server has just what the editor shows. A test runs the server's draft, whoever saved it. */
    confirm: async () => (await autosave.confirm()) && !state.isUnsaved,
    unsaved: (): Unsaved => ({ text: typed?.text ?? printIr(history.ir), revision: state.stored.revision }),
    /** If someone has saved since, this ends in a conflict. */
    restore: ({ text, revision }: Unsaved) => {
      type(text);
      if (revision === state.stored.revision) return;
      autosave.halt(state.stored);
      publish();
    },
    /** The history goes too: undoing into it would save over their work. */
    loadTheirs: async (): Promise<Failure | undefined> => {
      const theirs = await server.read();
      if (theirs.kind !== 'stored') return theirs;
      history = beginHistory(theirs.ir);
      generation++;
      autosave.rebase(theirs, theirs.ir);
      moveTo(history);
      return undefined;
    },
    /** Only over the draft that the conflict was about. A later one is another conflict. */
    overwrite: () => {
      if (state.save.kind === 'conflict') autosave.rebase(state.save.theirs, history.ir);
      publish();
    },
  };
}
