import { afterAll } from 'vitest';
import { startToolServer } from '../../support/tool-server.js';
import { type Row, configurators, developers, mutation, unique } from './rows.js';

/**
 * The rows that every kind of capability has. `registration` is an input without its name, and `trial` and `changes`
 * are inputs without the id.
 */
export function capabilityRows(kind: string, { registration, changes, trial = {}, create = `${kind}Register` }) {
  const register = (): [string, object] => mutation(create, { name: unique(), ...registration });
  const target = async (weft) =>
    (await weft.mutate(create, { name: unique(), ...registration }, `${kind} { id }`))[kind].id;
  const change = (verb: string, audit: string, input = {}): Row => ({
    allowed: developers,
    tenantWide: true,
    target,
    request: (id) => mutation(`${kind}${verb}`, { [`${kind}Id`]: id, ...input }),
    audit: `${kind}.${audit}`,
  });
  return {
    [`${kind}s`]: { allowed: [...configurators, 'operator'], request: () => [`{ ${kind}s { nodes { id } } }`] },
    [create]: {
      allowed: [...developers, 'operator'],
      tenantWide: true,
      request: register,
      audit: `${kind}.registered`,
    },
    [`${kind}Update`]: change('Update', 'updated', changes),
    [`${kind}Try`]: change('Try', 'tried', trial),
    [`${kind}Delete`]: change('Delete', 'deleted'),
  };
}

/** It knows no route. A trial that fails has still been allowed. */
export const standIn = await startToolServer();
afterAll(() => standIn.close());

export const capabilities: Record<string, Row> = {
  ...capabilityRows('model', {
    registration: { provider: 'OPENAI_COMPATIBLE', model: 'm', baseUrl: standIn.url },
    changes: { model: 'other' },
  }),
  ...capabilityRows('connection', {
    registration: { http: { baseUrl: standIn.url } },
    changes: { description: 'Other' },
  }),
  ...capabilityRows('agent', {
    registration: { inputSchema: {}, outputSchema: {}, http: { url: standIn.url } },
    changes: { description: 'Other' },
  }),
  ...capabilityRows('tool', {
    registration: { http: { method: 'GET', url: standIn.url } },
    changes: { description: 'Other' },
  }),
};
