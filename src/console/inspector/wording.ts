import type { Json } from '../api/json.js';
import { inWords } from '../ui/format.js';

/** Keys whose names say too little. Any other is put into words as it is. */
const LABELS = new Map(
  Object.entries({
    inputMapping: 'Inputs',
    outputMapping: 'Save the result',
    errorMapping: 'Save the error',
    defaultNext: 'Otherwise',
    rejectNext: 'On rejection',
    systemTemplate: 'System prompt',
    toolName: 'Tool',
    topK: 'Passages',
    url: 'URL',
    dueInMs: 'Due in (ms)',
    idempotent: 'Safe to repeat',
    enum: 'Allowed values',
    on: 'On errors',
  }),
);

export function labelOf(key: string): string {
  const shortened = key.replace(/(.)Template$/, '$1').replace(/^(.+)Next$/, 'on_$1');
  return LABELS.get(key) ?? inWords(shortened).replace(/ ms$/, ' (ms)');
}

/** A description names other keys as the IR does, and a form as they are labelled. */
export function plainly(description: string | undefined): string | undefined {
  return description?.replace(/`([^`]+)`/g, (_, key: string) => `“${/[a-z][A-Z]/.test(key) ? labelOf(key) : key}”`);
}

/** What to call one item of a list: "Branches" gives "Branch". */
export function singular(label: string): string {
  return label.endsWith('s') ? label.replace(/(?<=ch|sh|ss|x)es$|s$/, '').replace(/ie$/, 'y') : `${label} item`;
}

export const TYPE_NAMES = new Map(
  Object.entries({
    string: 'Text',
    number: 'Number',
    integer: 'Whole number',
    boolean: 'Yes or no',
    object: 'Object',
    array: 'List',
    file: 'File',
    any: 'Anything',
  }),
);

export function spell(value: Json): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
