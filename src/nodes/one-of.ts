import type { NodeProblem } from '../ir/node-spec.js';

/** The problem of a node that has none of these keys, or more than one. */
export function checkOneOf<Config>(config: Config, keys: (keyof Config & string)[]): NodeProblem[] {
  const [first, second] = keys.filter((key) => config[key] !== undefined);
  const choices = keys.map((key) => `\`${key}\``).join(', ');
  if (first === undefined) return [invalid('', `The node needs one of ${choices}.`, 'Add the one that you mean.')];
  if (second === undefined) return [];
  return [invalid(`/${second}`, `The node has both \`${first}\` and \`${second}\`.`, `Keep only one of ${choices}.`)];
}

export function invalid(path: string, message: string, hint: string): NodeProblem {
  return { code: 'IR_INVALID', severity: 'ERROR', path, message, hint };
}
