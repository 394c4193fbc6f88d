// Loaded into the measured process with `--import`. It does nothing until it is asked.
process.on('message', () => {
  gc();
  gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send({ heap: heapUsed + external, rss, peakRss: process.resourceUsage().maxRSS * 1024 });
});
process.channel.unref();
