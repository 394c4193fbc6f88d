import { type DestinationStream, type Logger, destination, pino, stdSerializers } from 'pino';

export type { Logger };

/** JSON lines, on standard error unless told otherwise: standard output belongs to a command's result. */
export function createLogger(level: string, stream: DestinationStream = destination(2)): Logger {
  return pino({ level, serializers: { err: describeError } }, stream);
}

/** An error's other properties may hold users' data, as PostgreSQL's `detail` holds the row that it refused. */
function describeError(error: unknown) {
  if (!(error instanceof Error)) return { message: String(error) };
  const { type, message, stack } = stdSerializers.err(error);
  return { type, code: 'code' in error ? error.code : undefined, message, stack };
}
