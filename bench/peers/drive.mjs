// The one clock and the one way of keeping runs under way, for Weft's client and for the peers.

/** Does `work` for each item, beginning them in order and with `atOnce` under way. The results are in that order. */
export async function mapAtOnce(items, atOnce, work) {
  const results = [];
  let next = 0;
  async function takeItems() {
    while (next < items.length) {
      const index = next++;
      results[index] = await work(items[index]);
    }
  }
  await Promise.all(Array.from({ length: atOnce }, takeItems));
  return results;
}

export async function timeRuns(inputs, atOnce, run) {
  const latencies = [];
  const began = performance.now();
  const outputs = await mapAtOnce(inputs, atOnce, async (input) => {
    const started = performance.now();
    const output = await run(input);
    latencies.push(performance.now() - started);
    return output;
  });
  return { outputs, latencies, ms: performance.now() - began };
}
