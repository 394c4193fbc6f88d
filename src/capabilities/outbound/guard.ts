import { Agent, type Dispatcher, buildConnector } from 'undici';
import { type EgressRule, parseAllowList } from './allow-list.js';
import { resolveHost } from './resolve-host.js';

/**
 * Decides where calls may go. A connection is checked when it is made and is then reused, so there are two pools: one
 * holds only connections that every tenant may use, and the other is handed out request by request, for the one host
 * and port that the caller has leave to reach.
 */
export interface Guard {
  allow(tenantId: string, url: URL): void;
  dispatcherFor(caller: Caller, url: URL): Dispatcher;
  /** For a connection that is made outside the pools and is not reused. */
  ruleFor(tenantId: string, url: URL): EgressRule;
  close(): Promise<void>;
}

interface Caller {
  tenantId: string;
  /** The origin that a global capability names: the operator chose it. */
  trustedOrigin?: string;
}

export function createGuard(egressAllow: readonly string[]): Guard {
  const admits = parseAllowList(egressAllow);
  const guarded = createPool(admits);
  const unguarded = createPool(() => true);
  const allowances = new Set<string>();

  return {
    allow: (tenantId, url) => void allowances.add(allowanceOf(tenantId, url)),
    dispatcherFor: ({ tenantId, trustedOrigin }, url) =>
      url.origin === trustedOrigin || allowances.has(allowanceOf(tenantId, url)) ? unguarded : guarded,
    ruleFor: (tenantId, url) => (allowances.has(allowanceOf(tenantId, url)) ? () => true : admits),
    async close() {
      await Promise.all([guarded.destroy(), unguarded.destroy()]);
    },
  };
}

function allowanceOf(tenantId: string, url: URL): string {
  return `${tenantId} ${url.hostname} ${url.port || (url.protocol === 'https:' ? 443 : 80)}`;
}

function createPool(admits: EgressRule): Agent {
  return new Agent({
    // Timeouts belong to the engine.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect(target, callback) {
      resolveHost(target.hostname, admits)
        .then((addresses) => {
          const connect = buildConnector({
            lookup: (_host, _options, found) => found(null, addresses),
            autoSelectFamily: true,
            autoSelectFamilyAttemptTimeout: 2000,
            maxCachedSessions: 0,
          });
          connect(target, callback);
        })
        .catch((error: Error) => callback(error, null));
    },
  });
}
