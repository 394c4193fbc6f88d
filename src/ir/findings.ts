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

/** A suggestion compares a name with every known one, so a document that is all mistakes gets only so many. */
const MOST_SUGGESTIONS = 100;

export function quote(text: string): string {
  return JSON.stringify(shorten(text));
}

/** Collects the diagnostics of one document. */
export class Findings {
  readonly diagnostics: Diagnostic[] = [];
  #suggestionsLeft = MOST_SUGGESTIONS;

  error(code: string, place: Place, message: string, hint: string): void {
    this.add({ code, severity: 'ERROR', ...place, message, hint });
  }

  warn(code: string, place: Place, message: string, hint: string): void {
    this.add({ code, severity: 'WARNING', ...place, message, hint });
  }

  add({ code, severity, nodeId, path, message, hint }: Diagnostic): void {
    this.diagnostics.push({ code, severity, ...(nodeId !== undefined && { nodeId }), path, message, hint });
  }

  /** The known name that was probably meant. */
  suggest(name: string, known: Iterable<string>): string | undefined {
    return this.#suggestionsLeft-- > 0 ? nearest(name, known) : undefined;
  }
}

export function didYouMean(suggestion: string | undefined, otherwise: string): string {
  return suggestion === undefined ? otherwise : `Did you mean ${quote(suggestion)}?`;
}
