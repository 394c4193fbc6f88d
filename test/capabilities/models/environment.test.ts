import { awaitAllCallbacks } from '@langchain/core/callbacks/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { runModel } from '../../support/calls.js';
import { test } from '../../support/weft.js';

/** Gives the process settings of an operator's own, with every address leading to `url`. */
function stubEnvironment(url) {
  const environment = {
    OPENAI_API_KEY: 'operators-key',
    OPENAI_ADMIN_KEY: 'operators-admin-key',
    OPENAI_ORG_ID: 'operators-organisation',
    OPENAI_PROJECT_ID: 'operators-project',
    OPENAI_CUSTOM_HEADERS: 'X-Extra: operators-header',
    OPENAI_BASE_URL: url,
    ANTHROPIC_API_KEY: 'operators-key',
    ANTHROPIC_AUTH_TOKEN: 'operators-token',
    ANTHROPIC_CUSTOM_HEADERS: 'X-Extra: operators-header',
    ANTHROPIC_BASE_URL: url,
    LANGSMITH_ENDPOINT: url,
    LANGSMITH_GATEWAY: url,
    LANGSMITH_TRACING: 'true',
    LANGCHAIN_CALLBACKS_BACKGROUND: 'false',
  };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test.for(['OPENAI_COMPATIBLE', 'ANTHROPIC'])(
  'a call to %s takes nothing from the environment',
  async (provider, { server, weft, model, tools }) => {
    stubEnvironment(tools.url);
    await weft.registerModel(model.model('keyless', { provider }));
    model.script('Hi');

    const { text } = await server.services.capabilities.portsFor(weft.tenantId).models.chat('keyless', {
      messages: [{ role: 'user', content: 'Hello' }],
      signal: new AbortController().signal,
      idempotencyKey: 'k',
      onToken() {},
      onUsage() {},
    });
    await awaitAllCallbacks();

    expect(text).toBe('Hi');
    expect(model.requests[0].headers.authorization).toBeUndefined();
    expect(JSON.stringify(model.requests[0])).not.toContain('operators');
    expect(tools.calls).toEqual([]);
  },
);

test('a run sends nothing to LangSmith', async ({ weft, model, tools }) => {
  stubEnvironment(tools.url);
  model.script('Hi');

  const { answer } = await runModel(weft);
  await awaitAllCallbacks();

  expect(answer.text).toBe('Hi');
  expect(tools.calls.map(({ url }) => url)).toEqual([]);
});
