export interface Logs {
  lines: string[];
  /** Whether there is room for another line. */
  add(line: string): boolean;
}

/** Keeps the first `length` characters. The end of a line counts as one, so empty lines fill it too. */
export function createLogs(length: number): Logs {
  const lines: string[] = [];
  let room = length;
  return {
    lines,
    add(line) {
      if (room < 0) return false;
      lines.push(line.slice(0, room));
      room -= line.length + 1;
      if (room < 0) lines.push(`[The logs were cut at the limit of ${length} characters.]`);
      return room >= 0;
    },
  };
}
