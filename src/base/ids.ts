import { v7 } from 'uuid';

/** An opaque id such as `run_0199…`. Ids of one kind sort by the time they were made, so an id is also a cursor. */
export function newId(prefix: string): string {
  return `${prefix}_${v7().replaceAll('-', '')}`;
}
