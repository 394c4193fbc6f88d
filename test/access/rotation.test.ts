import { expect } from 'vitest';
import { chatWith, reply } from '../support/chat.js';
import { chain, echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

const HOUR = 3_600_000;
const SHUT_OUT = { code: 'UNAUTHENTICATED' };

const inHours = (server, hours) => new Date(server.services.clock.now().getTime() + hours * HOUR).toISOString();
const whoIs = async (client) => (await client.query('{ viewer { principal { id } } }')).viewer.principal.id;

async function rotate(weft, apiKeyId, options = {}, rotator = weft) {
  return weft.withKey((await rotator.mutate('apiKeyRotate', { apiKeyId, ...options }, 'secret')).secret);
}

test("a rotated key keeps its end users' conversations, and its old secret stops", async ({ weft }) => {
  const workflow = await weft.publish(chain([reply('{{ sys.turn }}')]));
  const app = await weft.as('runner');
  const chat = chatWith(app, workflow, { endUserId: 'u1' });
  await chat.say('One');

  const renewed = await rotate(weft, app.keyId);

  await expect(chat.say('Two')).rejects.toMatchObject(SHUT_OUT);
  expect(await chatWith(renewed, workflow, { endUserId: 'u1', conversationId: chat.id }).say('Two')).toBe('2');
});

test('an old secret and its subscriptions last no longer than they were given', async ({ server, weft }) => {
  const old = await weft.as('viewer');
  const workflow = await weft.publish(echoFlow());
  async function watch() {
    await server.untilListeners(weft.workspaceId, 0);
    const changes = old.subscribe(`subscription { workspaceRuns(workspaceId: "${weft.workspaceId}") { id } }`);
    await server.untilListeners(weft.workspaceId, 1);
    await workflow.start().untilFinished();
    await changes.take(1);
    return changes;
  }
  const before = await watch();

  const renewed = await rotate(weft, old.keyId, { oldSecretExpiresAt: inHours(server, 1) });

  await expect(before.take()).rejects.toMatchObject(SHUT_OUT);
  expect([await whoIs(old), await whoIs(renewed)]).toEqual([old.keyId, old.keyId]);
  const during = await watch();
  server.advanceClock(HOUR);
  await expect(during.take()).rejects.toMatchObject(SHUT_OUT);
  await expect(whoIs(old)).rejects.toMatchObject(SHUT_OUT);
  expect(await whoIs(renewed)).toBe(old.keyId);
});

test('an expired key is renewed without its old secret, and a revoked one is not', async ({ server, weft }) => {
  const old = await weft.as('runner', { expiresAt: inHours(server, 1) });
  server.advanceClock(HOUR);

  await expect(rotate(weft, old.keyId)).rejects.toMatchObject({ path: 'expiresAt' });
  const renewed = await rotate(weft, old.keyId, { expiresAt: null, oldSecretExpiresAt: inHours(server, 1) });

  expect(await whoIs(renewed)).toBe(old.keyId);
  await expect(whoIs(old)).rejects.toMatchObject(SHUT_OUT);
  await weft.mutate('apiKeyRevoke', { apiKeyId: old.keyId });
  await expect(rotate(weft, old.keyId)).rejects.toMatchObject({ code: 'INPUT_INVALID', path: 'apiKeyId' });
});

test('a rotation gives nobody more than they hold, and lets no last admin lapse', async ({ server, weft }) => {
  await weft.mutate('roleCreate', { name: 'locksmith', permissions: ['keys.manage'] });
  const adminId = await whoIs(weft);

  await expect(rotate(weft, adminId, {}, await weft.as('locksmith'))).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(rotate(weft, adminId, { expiresAt: inHours(server, 1) })).rejects.toMatchObject({ code: 'LAST_ADMIN' });
});
