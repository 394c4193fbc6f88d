import { type Weft, createWeft } from '../app.js';
import { UserError, messageOf } from '../base/errors.js';
import { createLogger } from '../base/log.js';
import type { Extension } from '../nodes/plugins/kit.js';
import { keysOf } from './keys.js';
import type { Settings } from './settings.js';

export function openWeft(settings: Settings, extension: Extension): Promise<Weft> {
  const { database, egressAllow, publicUrl, limits, logLevel } = settings;
  const log = createLogger(logLevel);
  return createWeft({ ...extension, database, egressAllow, publicUrl, limits, log, ...keysOf(settings) }).catch(
    failStart,
  );
}

/** A locked directory or a server out of reach is for the operator to mend, and a stack would not help them. */
export function failStart(error: unknown): never {
  throw new UserError('START_FAILED', messageOf(error));
}

/**
 * Resolves at the first SIGINT or SIGTERM. Later ones are ignored, because one Ctrl-C arrives twice under npm: from the
 * terminal, and forwarded.
 */
export function untilStopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
}
