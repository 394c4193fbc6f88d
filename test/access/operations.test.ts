import { describe, expect } from 'vitest';
import { createSchema } from '../../src/api/schema.js';
import { test } from '../support/weft.js';
import { approvals } from './operations/approvals.js';
import { bundles } from './operations/bundles.js';
import { capabilities } from './operations/capabilities.js';
import { cases } from './operations/cases.js';
import { chat } from './operations/chat.js';
import { debugging } from './operations/debugging.js';
import { knowledge } from './operations/knowledge.js';
import { people } from './operations/people.js';
import { releases } from './operations/releases.js';
import { members } from './operations/rows.js';
import { runs } from './operations/runs.js';
import { schedules } from './operations/schedules.js';
import { singleSignOn } from './operations/single-sign-on.js';
import { tenancy } from './operations/tenancy.js';
import { tenants } from './operations/tenants.js';
import { tools } from './operations/tools.js';
import { workflows } from './operations/workflows.js';

/** One row for each operation of the schema, in a file for each feature. */
const table = {
  ...tenancy,
  ...people,
  ...singleSignOn,
  ...tenants,
  ...capabilities,
  ...tools,
  ...knowledge,
  ...workflows,
  ...bundles,
  ...releases,
  ...runs,
  ...debugging,
  ...cases,
  ...chat,
  ...schedules,
  ...approvals,
};

const schema = createSchema();
const [queries, mutations, subscriptions] = ['Query', 'Mutation', 'Subscription'].map((type) =>
  Object.keys(schema.getType(type).getFields()),
);

const ALLOWED = { outcome: 'ALLOWED' };
const REFUSED = { outcome: expect.stringMatching(/^(FORBIDDEN|NOT_FOUND)$/) };

test('the table has every operation of the schema, and an audit action for every mutation', () => {
  expect(Object.keys(table).toSorted()).toEqual([...queries, ...mutations, ...subscriptions].toSorted());
  expect(mutations.filter((name) => table[name].audit === undefined)).toEqual([]);
});

describe.for(Object.entries(table))('%s', ([name, row]) => {
  /** Tries the operation, and checks that it left one audit entry if it changed something and none otherwise. */
  async function attempt(server, caller, id) {
    const before = await server.inspect((tx) => tx.auditEntry.findMany({ select: { id: true } }));
    const answer = await (subscriptions.includes(name) ? subscribe(server, caller, id) : send(caller, id));
    const where = { id: { notIn: before.map((entry) => entry.id) } };
    const entries = await server.inspect((tx) => tx.auditEntry.findMany({ where }));

    const changed = answer.outcome === 'ALLOWED' && row.audit;
    const actorId = row.credential === 'none' ? expect.stringMatching(/^mem_/) : (caller.memberId ?? caller.keyId);
    expect(entries).toMatchObject(changed ? [{ action: row.audit, actorId: actorId ?? 'operator' }] : []);
    if (changed && caller.tenantId) expect(entries[0].tenantId).toBe(caller.tenantId);
    return answer;
  }

  async function send(caller, id) {
    const response = await caller.request(...row.request(id, caller));
    const field = response.data?.[name];
    const code = response.errors?.[0].extensions.code ?? field?.userErrors?.[0]?.code;
    return { outcome: code ?? (field === null ? 'NOT_FOUND' : 'ALLOWED'), response };
  }

  /** A subscription is allowed once the server listens on its behalf. */
  async function subscribe(server, caller, id) {
    // The worker listens too, until just after it has parked a run.
    await server.untilListeners(id, 0);
    const subscription = caller.subscribe(...row.request(id, caller));
    const refusal = subscription.take().then(
      () => ({ outcome: 'ENDED' }),
      (error) => ({ outcome: error.code, response: error.message }),
    );
    const answer = await Promise.race([refusal, server.untilListeners(id, 1).then(() => ALLOWED)]);
    await subscription.return();
    await server.untilListeners(id, 0);
    return answer;
  }

  /** Tries a real id and a made-up one, and expects the same refusal of both. */
  async function expectHidden(server, caller, id) {
    const real = await attempt(server, caller, id);
    expect(real).toMatchObject(REFUSED);
    expect(real).toEqual(await attempt(server, caller, id.replace(/.{8}$/, '00000000')));
  }

  /** A mutation that succeeds uses its target up. */
  async function tryEach(server, weft, scope) {
    const outcomes = {};
    let id = await row.target?.(weft);
    for (const role of members) {
      const caller = { ...(await weft.as(role, scope)), tenantId: weft.tenantId };
      outcomes[role] = await attempt(server, caller, id);
      if (row.audit && outcomes[role].outcome === 'ALLOWED') id = await row.target?.(weft);
    }
    return outcomes;
  }

  const expected = (roles) =>
    Object.fromEntries(members.map((role) => [role, roles.includes(role) ? ALLOWED : REFUSED]));

  if (row.credential === 'none') {
    test('needs no credential', async ({ server, weft }) => {
      const caller = { ...weft.withKey(), tenantId: weft.tenantId };
      expect(await attempt(server, caller, await row.target(weft))).toMatchObject(ALLOWED);
    });
    return;
  }

  if (row.credential === 'session') {
    test('is for the least of members, and for no key', async ({ server, weft }) => {
      const id = await row.target?.(weft);
      const member = await weft.member('runner', { workspaceId: weft.workspaceId });
      expect(await attempt(server, weft, id)).toMatchObject({ outcome: 'FORBIDDEN' });
      expect(await attempt(server, weft.operator, id)).toMatchObject({ outcome: 'FORBIDDEN' });
      expect(await attempt(server, weft.withKey(), id)).toMatchObject({ outcome: 'UNAUTHENTICATED' });
      expect(await attempt(server, { ...member, tenantId: weft.tenantId }, id)).toMatchObject(ALLOWED);
    });
    return;
  }

  test('is for the roles of its row, in the whole tenant', async ({ server, weft }) => {
    expect(await tryEach(server, weft, {})).toMatchObject(expected(row.allowed));
  });

  test('is for the same roles in its workspace, unless it reaches the whole tenant', async ({ server, weft }) => {
    const outcomes = await tryEach(server, weft, { workspaceId: weft.workspaceId });
    expect(outcomes).toMatchObject(expected(row.tenantWide ? [] : row.allowed));
  });

  test('is for the operator only if its row says so, and for nobody without a key', async ({ server, weft }) => {
    const id = await row.target?.(weft);
    expect(await attempt(server, weft.operator, id)).toMatchObject(
      row.allowed.includes('operator') ? ALLOWED : REFUSED,
    );

    const revoked = await weft.as('admin');
    await weft.mutate('apiKeyRevoke', { apiKeyId: revoked.keyId });
    for (const caller of [weft.withKey(), weft.withKey('weft_made-up'), revoked]) {
      expect(await attempt(server, caller, id)).toMatchObject({ outcome: 'UNAUTHENTICATED' });
    }
  });

  if (row.target) {
    test('answers outsiders as if the id did not exist', async ({ server, weft, stranger }) => {
      const id = await row.target(weft);
      await expectHidden(server, stranger, id);
      if (!row.allowed.includes('operator')) await expectHidden(server, weft.operator, id);
      if (row.shared) return;
      await expectHidden(server, await weft.as('admin', { workspaceId: await weft.createWorkspace() }), id);
    });
  }
});
