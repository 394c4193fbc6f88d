import { setTimeout as delay } from 'node:timers/promises';
import { registerAgent } from '../../support/agents.js';
import { registerConnection } from '../../support/connections.js';
import { chain } from '../../support/flows.js';
import { createBase } from '../../support/knowledge.js';
import { SERVICES_KEY, SERVICES_URL } from '../services.js';

const headers = { authorization: `Bearer ${SERVICES_KEY}` };

/** Gives the tenant people, settings, and a capability of each kind that needs no server of its own. */
export async function furnishTenant(weft) {
  await weft.mutate('tenantSettingsUpdate', { codeNodesEnabled: true, fullTraceDays: 60 });
  await weft.operator.mutate('tenantQuotaSet', { tenantId: weft.tenantId, concurrentRuns: 50, monthlyTokens: 1e9 });
  await weft.mutate('roleCreate', { name: 'auditor', permissions: ['runs.read', 'workflows.read'] });
  const member = await weft.member('auditor', { email: 'auditor@example.com' });

  const baseUrl = `${SERVICES_URL}/v1`;
  const model = { name: 'default', provider: 'OPENAI_COMPATIBLE', model: 'echo', baseUrl, apiKey: SERVICES_KEY };
  await weft.registerModel({ ...model, inputUsdPerMillion: 1, outputUsdPerMillion: 2 });
  await weft.registerTool({ name: 'pay', http: { method: 'POST', url: `${SERVICES_URL}/pay`, headers } });
  await registerConnection(weft, 'shop', { http: { baseUrl: SERVICES_URL, headers } });
  await registerConnection(weft, 'alerts', { webhook: { url: `${SERVICES_URL}/hook`, secret: SERVICES_KEY, headers } });
  await registerConnection(weft, 'books', { postgres: { url: 'postgres://reader:unused@books.invalid/books' } });
  const base = await createBase(weft, { name: 'handbook', embeddingModel: 'default' });
  await base.add({ refunds: 'Refunds take five days.', parking: 'The car park is free.' });
  while ((await base.read('pendingDocuments')).pendingDocuments > 0) await delay(100);

  const stateSchema = { name: { type: 'string', required: true } };
  const greet = { id: 'done', type: 'end', output: { text: 'Hello, {{name}}' } };
  const greeting = await weft.publish(chain([greet], { id: 'greeting', stateSchema }));
  await registerAgent(weft, 'greeter', { workflowId: greeting.id });
  await registerAgent(weft, 'helper', { http: { url: `${SERVICES_URL}/helper`, headers } });
  return { member, base, greeting };
}
