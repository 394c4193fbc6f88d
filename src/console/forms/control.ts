import type { Json } from '../api/json.js';
import type { Refusal } from '../api/use-action.js';
import type { Field } from './field.js';

export interface ControlProps<Shown extends Field = Field> {
  field: Shown;
  label: string;
  /** For an item of a list, which only a screen reader needs named. */
  hideLabel?: boolean;
  /** As a refusal names it, such as `input.items[2].amount`. */
  path: string;
  /** Those that lie at or below `path`. */
  refusals: Refusal[];
  /** Undefined while it is left out, when the default shows. */
  value: Json | undefined;
  onChange(this: void, value: Json | undefined): void;
}

export function refusalsAt(refusals: Refusal[], at: string): Refusal[] {
  return refusals.filter(({ path }) => path === at || path?.startsWith(`${at}.`) || path?.startsWith(`${at}[`));
}

/** What each of Mantine's inputs takes. */
export function wordsOf({ field, label, hideLabel, refusals }: ControlProps) {
  return {
    ...(hideLabel ? { 'aria-label': label } : { label, description: field.description }),
    required: field.required,
    error: refusals[0]?.message,
  };
}

export function shownOf({ field, value }: ControlProps): Json | undefined {
  return value === undefined ? field.default : value;
}
