import { jsonPointer } from '../base/json.js';
import { nearest } from '../base/nearest.js';
import type { Diagnostic } from './diagnostic.js';
import { shorten } from './values/wording.js';

/** A place in the IR, and the node that it belongs to. */
export interface Place {
  path: string;
  nodeId?: string;
}

export function within(place: Place, ...keys: readonly PropertyKey[]): Place {
  return { path: place.path + jsonPointer(keys), nodeId: place.nodeId };
}

/** One value may read a hundred thousand fields below the same long keys, and each read has its own path. */
const LONGEST_INNER_PATH = 300;

/** A place inside a value or, where the way there is too long to spell out, one that holds it. */
export function withinValue(value: Place, keys: readonly PropertyKey[]): Place {
  let length = 0;
  const end = keys.findIndex((key) => (length += String(key).length + 1) > LONGEST_INNER_PATH);
  return within(value, ...(end < 0 ? keys : keys.slice(0, end)));
}

/** A suggestion compares a name with every known one, so a document that is all mistakes gets only so many. */
const MOST_SUGGESTIONS = 100;

/** Of paths and messages, for errors and for warnings each. Two megabytes of IR can hold a million mistakes. */
const MOST_CHARACTERS = 500_000;

export function quote(text: string): string {
  return JSON.stringify(shorten(text));
}

/** The room in one list of diagnostics. Work that gathers problems to report later stops once they would fill one. */
export class Room {
  #characters = MOST_CHARACTERS;

  get isFull(): boolean {
    return this.#characters <= 0;
  }

  /** Whether that filled it. */
  take(characters: number): boolean {
    this.#characters -= characters;
    return this.isFull;
  }
}

/** Collects the diagnostics of one document. */
export class Findings {
  readonly diagnostics: Diagnostic[] = [];
  #suggestionsLeft = MOST_SUGGESTIONS;
  readonly #rooms = { ERROR: new Room(), WARNING: new Room() };

  /** No more errors can be listed, so the checks need not look for any. */
  get isFull(): boolean {
    return this.#rooms.ERROR.isFull;
  }

  error(code: string, place: Place, message: string, hint: string): void {
    this.add({ code, severity: 'ERROR', ...place, message, hint });
  }

  warn(code: string, place: Place, message: string, hint: string): void {
    this.add({ code, severity: 'WARNING', ...place, message, hint });
  }

  add({ code, severity, nodeId, path, message, hint }: Diagnostic): void {
    const room = this.#rooms[severity];
    if (room.isFull) return;
    const isLast = room.take(path.length + message.length);
    const said = isLast ? `${message} There are too many ${severity.toLowerCase()}s to list any more.` : message;
    this.diagnostics.push({ code, severity, ...(nodeId !== undefined && { nodeId }), path, message: said, hint });
  }

  /** The known name that was probably meant. */
  suggest(name: string, known: Iterable<string>): string | undefined {
    return this.#suggestionsLeft-- > 0 ? nearest(name, known) : undefined;
  }
}

export function didYouMean(suggestion: string | undefined, otherwise: string): string {
  return suggestion === undefined ? otherwise : `Did you mean ${quote(suggestion)}?`;
}
