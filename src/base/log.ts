import { type DestinationStream, type Logger, destination, pino } from 'pino';

export type { Logger };

/** JSON lines, on standard error unless told otherwise: standard output belongs to a command's result. */
export function createLogger(level: string, stream: DestinationStream = destination(2)): Logger {
  return pino({ level }, stream);
}
