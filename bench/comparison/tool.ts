import { startChild } from './child.js';

export type Tool = Awaited<ReturnType<typeof startTool>>;

/** The loopback tool, in a process of its own. */
export async function startTool() {
  const child = startChild('bench/comparison/tool-server.mjs');
  const [, url] = await child.printed(/^(http\S+)\n/);
  return {
    url,
    /** Gives the count so far, and begins a new one. */
    recount: (gate: { gather?: number; lingerMs?: number } = {}): Promise<{ calls: number; peak: number }> =>
      child.ask(gate),
  };
}
