/** Some servers and proxies decode a path, even twice, before they resolve it, and some end a segment at a semicolon. */
const DOT = String.raw`(?:\.|%(?:25)*2e)`;
const BREAK = String.raw`(?:[/\\;]|%(?:25)*(?:2f|5c|3b))`;
const DOT_SEGMENT = new RegExp(`(?:^|${BREAK})${DOT}{1,2}(?:$|${BREAK})`, 'i');

/** Whether any server could find a `.` or `..` segment in this path. */
export function climbs(path: string): boolean {
  return DOT_SEGMENT.test(path);
}
