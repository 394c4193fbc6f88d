import { openWeft, untilStopSignal } from './lifecycle.js';
import { type PluginOptions, loadPlugins } from './plugins.js';
import { readSettings } from './settings.js';
import { print } from './terminal.js';

export async function worker(options: PluginOptions): Promise<void> {
  const stopSignal = untilStopSignal();
  const weft = await openWeft(readSettings(process.env), await loadPlugins(options));
  weft.work();
  print(process.stdout, 'Weft is working');
  await stopSignal;
  await weft.close();
}
