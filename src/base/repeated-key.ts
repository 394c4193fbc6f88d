/** The first key that an object in valid JSON has twice. `JSON.parse` keeps the last of its values without a word. */
export function findRepeatedKey(json: string): string | undefined {
  const open: Set<string>[] = [];
  let inText = false;
  let start = 0;
  let end = 0;
  for (const { 0: token, index } of json.matchAll(/\\.|["{}:]/g)) {
    if (token === '"') {
      if (inText) end = index + 1;
      else start = index;
      inText = !inText;
    } else if (inText) continue;
    else if (token === '{') open.push(new Set());
    else if (token === '}') open.pop();
    else {
      const key = JSON.parse(json.slice(start, end)) as string;
      if (open.at(-1)?.has(key)) return key;
      open.at(-1)?.add(key);
    }
  }
  return undefined;
}
