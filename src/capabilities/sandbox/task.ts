/** What a thread is asked to run. Values cross as JSON text, which keeps NUL, lone surrogates and `__proto__`. */
export interface Task {
  source: string;
  inputJson: string;
  timeMs: number;
  memoryBytes: number;
  logLength: number;
}

export type Ending =
  | { kind: 'returned'; json: string }
  | { kind: 'threw'; message: string; line?: number }
  | { kind: 'notJson'; message: string }
  | { kind: 'unsettled' | 'outOfTime' | 'outOfMemory' };

export interface Outcome {
  ending: Ending;
  logs: string[];
}
