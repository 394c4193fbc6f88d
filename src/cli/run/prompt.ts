import { type Interface, createInterface } from 'node:readline';

export interface Prompt {
  /** The next line of standard input, or undefined once it has ended. */
  ask(question: string): Promise<string | undefined>;
  close(): void;
}

/** Leaves standard input alone until the first question. */
export function createPrompt(): Prompt {
  let reader: Interface | undefined;
  // Unlike `question`, the iterator keeps piped lines that arrive before they are asked for.
  let lines: AsyncIterator<string, undefined> | undefined;

  return {
    async ask(question) {
      process.stderr.write(question);
      reader ??= createInterface({ input: process.stdin });
      lines ??= reader[Symbol.asyncIterator]();
      const { value } = await lines.next();
      if (!process.stdin.isTTY || value === undefined) process.stderr.write('\n');
      return value;
    },
    close: () => reader?.close(),
  };
}
