import { expect, onTestFinished, test } from 'vitest';
import { agentFlow, callBack, remoteAgent } from '../support/agents.js';
import { runTool } from '../support/calls.js';
import { createOwnedDatabase } from '../support/database.js';
import { startProvider } from '../support/oidc-provider.js';
import { startServer } from '../support/server.js';
import { createTenant } from '../support/tenant.js';
import { startToolServer } from '../support/tool-server.js';
import { SECRET_KEY as OLD, forTest, succeeds, weftOn } from './backup/fixtures.js';

const NEW = 'the new key, with commas, and long enough';
const rotating = { WEFT_SECRET_KEY: NEW, WEFT_FALLBACK_SECRET_KEYS: `${'an older one'.repeat(3)}\n${OLD}\n` };

async function start() {
  const database = await forTest(createOwnedDatabase(''));
  const [server, tools] = [
    await startServer({ database: database.location }),
    await startToolServer({ '/orders': [] }),
  ];
  const weft = await createTenant(server);
  onTestFinished(() => Promise.all([weft.close(), server.close(), tools.close()]));
  const register = (client, name) =>
    client.registerTool(tools.tool(name, 'GET /orders', { headers: { authorization: `Bearer for-${name}` } }));
  async function keySentBy(name) {
    expect((await runTool(weft, name)).error).toBeNull();
    return tools.calls.at(-1).headers.authorization;
  }
  return { database, server, tools, weft, register, keySentBy };
}

test('the key is changed under a running Weft, and what the old one sealed or signed goes on working', async () => {
  const { database, server, tools, weft, register, keySentBy } = await start();
  await register(weft, 'own');
  await register(weft.operator, 'global');
  const provider = await startProvider();
  provider.claims = { sub: 'ada', email: 'ada@example.com', email_verified: true, groups: ['staff'] };
  await weft.mutate('oidcProviderSet', provider.settingsFor(weft));
  const signIn = async (begun) => (await weft.withKey().mutate('oidcFinish', await begun, 'token')).token;
  const request = await remoteAgent(weft, tools);
  const workflow = await weft.publish(agentFlow());
  const waiting = await workflow.start({ value: 1 });
  await waiting.untilEvent('RUN_WAITING');
  const begun = await provider.authorize(weft);

  await server.restart({ secretKey: NEW, fallbackSecretKeys: [OLD] });
  expect(await keySentBy('own')).toBe('Bearer for-own');
  expect(await signIn(begun)).toEqual(expect.any(String));
  await register(weft, 'later');
  expect(await succeeds(weftOn(database, ['rotate-key'], rotating))).toMatch(
    /^Encrypted 4 secrets anew.\nKeep the old key.* 1 open callback\.\n$/,
  );

  const signedAnew = await workflow.start({ value: 2 });
  await signedAnew.untilEvent('RUN_WAITING');
  expect(await callBack(await request(), { output: 1 }, server.url)).toBe(204);
  expect(await waiting.output()).toEqual({ answer: 1 });
  expect(await succeeds(weftOn(database, ['rotate-key'], rotating))).toMatch(
    /^Encrypted 0 secrets anew.\nNothing in the database needs an old key/,
  );

  await server.restart({ secretKey: NEW });
  for (const name of ['own', 'global', 'later']) expect(await keySentBy(name)).toBe(`Bearer for-${name}`);
  expect(await signIn(provider.authorize(weft))).toEqual(expect.any(String));
  expect(await callBack(await request(), { output: 1 }, server.url)).toBe(403);
  expect(await callBack(await request(2), { output: 2 }, server.url)).toBe(204);
  const rotations = '{ auditLog(action: "secretKey.rotated") { nodes { action } } }';
  expect((await weft.operator.query(rotations)).auditLog.nodes).toHaveLength(1);
  expect((await weft.query(rotations)).auditLog.nodes).toEqual([]);
});

test('secrets whose key is not given are listed and left, and a second run finishes the work', async () => {
  const { database, server, weft, register, keySentBy } = await start();
  const stranded = await register(weft, 'stranded');
  const between = 'a key that was used in between the two';
  await server.restart({ secretKey: between });
  for (let count = 0; count < 101; count++) await register(weft, `tool_${count}`);

  const first = await weftOn(database, ['rotate-key'], { ...rotating, WEFT_FALLBACK_SECRET_KEYS: between });

  expect(first).toEqual({
    code: 1,
    stdout: `Encrypted 101 secrets anew.\nLeft: the tool ${stranded.id} of the tenant ${weft.tenantId}\n`,
    stderr: expect.stringMatching(/^weft: Another key still encrypts 1 secret\. .*\n$/),
  });
  expect(await succeeds(weftOn(database, ['rotate-key'], rotating))).toContain('Encrypted 1 secret anew.');
  await server.restart({ secretKey: NEW });
  for (const name of ['stranded', 'tool_100']) expect(await keySentBy(name)).toBe(`Bearer for-${name}`);
});
