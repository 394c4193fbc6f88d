import type { Path } from '../../ir/nodes.js';

const PLAIN_NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\', "'": "\\'" };

export function quote(text: string): string {
  return `'${text.replace(/[\n\r\t\\']/g, (character) => ESCAPES[character]!)}'`;
}

export function isPath(text: string): boolean {
  return /^\$($|[.[])/.test(text);
}

/** As a mapping or an expression writes it: `$.items[0]['unit price']`. */
export function pathOf(keys: Path): string {
  const step = (key: string | number) =>
    typeof key === 'number' ? `[${key}]` : PLAIN_NAME.test(key) ? `.${key}` : `[${quote(key)}]`;
  return `$${keys.map(step).join('')}`;
}

/** As a template writes it: `items[0]['unit price']`. */
export function variableOf(keys: Path): string {
  return pathOf(keys).replace(/^\$\.?/, '');
}
