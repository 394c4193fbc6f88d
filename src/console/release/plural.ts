import { formatCount } from '../ui/format.js';

/** "1 case", "2 cases". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}
