import { describeDemo } from './demo/describe-demo.js';
import { type Demo, startDemo } from './demo/start-demo.js';
import { failListen, listenForProbes, openWeft, untilStopSignal } from './lifecycle.js';
import { type PluginOptions, loadPlugins } from './plugins.js';
import { readDemoModel, readSettings } from './settings.js';
import { print } from './terminal.js';

export interface ServeOptions extends PluginOptions {
  demo?: boolean;
  worker: boolean;
}

export async function serve(options: ServeOptions): Promise<void> {
  const stopSignal = untilStopSignal();
  const settings = readSettings(process.env);
  const model = options.demo ? readDemoModel(process.env) : undefined;
  const weft = await openWeft(settings, await loadPlugins(options));
  let demo: Demo | undefined;
  try {
    // Before the worker, since a run left from the last start may be about to call the shop at its old port.
    if (options.demo) demo = await startDemo(weft, settings, model);
    const { host, port } = settings;
    const url = await weft.listen({ host, port }).catch(failListen('WEFT_PORT', host, port));
    await listenForProbes(weft, settings);
    if (options.worker) weft.work();
    print(process.stdout, `Weft is listening on ${url}`, ...(demo ? describeDemo(demo, url) : []));
    await stopSignal;
  } finally {
    await weft.close();
    await demo?.close();
  }
}
