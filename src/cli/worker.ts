import { listenForProbes, openWeft, untilStopSignal } from './lifecycle.js';
import { type PluginOptions, loadPlugins } from './plugins.js';
import { readSettings } from './settings.js';
import { print } from './terminal.js';

export async function worker(options: PluginOptions): Promise<void> {
  const stopSignal = untilStopSignal();
  const settings = readSettings(process.env);
  const weft = await openWeft(settings, await loadPlugins(options));
  try {
    await listenForProbes(weft, settings);
    weft.work();
    print(process.stdout, 'Weft is working');
    await stopSignal;
  } finally {
    await weft.close();
  }
}
