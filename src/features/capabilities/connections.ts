import { type ConnectionSettings, connectionKind, originOf } from '../../capabilities/connections/connection.js';
import type { RequestContext } from '../context.js';
import { type Registered, present } from './capabilities.js';
import { TRIAL_TIMEOUT_MS, type Trial, tryCapability } from './try-capability.js';

export { connectionKind, originOf };
export type Connection = Registered<ConnectionSettings>;

interface TrialInput {
  connectionId: string;
  path?: string | null;
  query?: string | null;
  to?: string | null;
}

export function tryConnection(ctx: RequestContext, { connectionId, path, query, to }: TrialInput): Promise<Trial> {
  return tryCapability(ctx, connectionKind, connectionId, ({ connections }, name, options, row) => {
    const { type } = present(connectionKind, row);
    if (type === 'HTTP') {
      const request = { method: 'GET', target: [path ?? ''], query: {}, headers: {}, body: null };
      return connections.request(name, request, options);
    }
    if (type === 'POSTGRES') {
      const statement = { query: query ?? 'SELECT current_database()', parameters: {}, timeoutMs: TRIAL_TIMEOUT_MS };
      return connections.query(name, statement, options);
    }
    const message = `This is a trial of the connection "${name}".`;
    return connections.notify(name, { to: to ? [to] : [], subject: 'A trial from Weft', message }, options);
  });
}
