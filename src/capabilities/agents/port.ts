import { buffer } from 'node:stream/consumers';
import { StepError } from '../../base/errors.js';
import type { Transaction } from '../../db/database.js';
import type { Agents } from '../../nodes/ports/agents.js';
import type { Files } from '../../nodes/ports/files.js';
import type { Send } from '../outbound/send.js';
import { type Find, type createFinders, selectNamed } from '../registry/finder.js';
import { agentKind } from './agent-kind.js';
import type { Agent } from './agent.js';
import type { Callbacks } from './callbacks.js';

interface AgentContext {
  tenantId: string;
  send: Send;
  files: Files;
  callbacks: Callbacks;
}

export function agentsPort(find: Find, { tenantId, send, files, callbacks }: AgentContext): Agents {
  return {
    async send(name, given, { waitId, signal, idempotencyKey }) {
      const agent = await find(agentKind, name);
      if (!agent.remote) {
        throw new StepError('CAPABILITY_UNKNOWN', `The agent "${name}" is no longer remote.`, {
          hint: 'Run it again.',
        });
      }
      const input = await files.withUrls(agent.acceptInput(given));
      const callbackUrl = waitId === undefined ? null : callbacks.urlOf(tenantId, waitId);
      const reply = await send(agent.remote.endpoint, {
        method: 'POST',
        url: new URL(agent.remote.url),
        headers: { 'content-type': 'application/json', 'idempotency-key': idempotencyKey },
        body: JSON.stringify({ input, callbackUrl }),
        signal,
        // Most redirects turn a POST into a GET, whose success would leave the step waiting for ever.
        redirect: 'fail',
      });
      // The status has said that the request is taken, whatever becomes of the rest of the reply.
      await buffer(reply.body).catch(() => {});
    },
  };
}

/** Reads the agent in the caller's transaction, where a port would open one of its own. */
export function agentFinder(finderFor: ReturnType<typeof createFinders>) {
  return async (tx: Transaction, tenantId: string, name: string): Promise<Agent> => {
    const row = await selectNamed(tx, tenantId, { kind: agentKind.name, name });
    if (row) return finderFor(tenantId, row)(agentKind, name);
    throw new StepError('CAPABILITY_UNKNOWN', `No agent is named "${name}".`, {
      hint: 'Ask a developer to register it, or name another.',
    });
  };
}
