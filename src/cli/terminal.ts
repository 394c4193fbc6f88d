/** Workflows, models and tools all supply text that ends up here, so control characters are shown, not obeyed. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function print(stream: NodeJS.WritableStream, ...lines: string[]): void {
  stream.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
