import { openWeft, untilStopSignal } from './lifecycle.js';
import { readSettings } from './settings.js';
import { print } from './terminal.js';

export async function worker(): Promise<void> {
  const stopSignal = untilStopSignal();
  const weft = await openWeft(readSettings(process.env));
  weft.work();
  print(process.stdout, 'Weft is working');
  await stopSignal;
  await weft.close();
}
