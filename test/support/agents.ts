import { chain } from './flows.js';

export async function registerAgent(weft, name: string, rest: object) {
  const input = { name, inputSchema: {}, outputSchema: {}, ...rest };
  return (await weft.mutate('agentRegister', input, 'agent { id }')).agent;
}

/** Registers an agent at `POST /NAME` of the stand-in, which takes every request. Gives a way to await the nth. */
export async function remoteAgent(weft, tools, name = 'helper', { headers, ...rest }: Record<string, unknown> = {}) {
  tools.route(`POST /${name}`, {});
  await registerAgent(weft, name, { http: { url: `${tools.url}/${name}`, headers }, ...rest });
  return (nth = 1) => tools.untilCall(`POST /${name}`, nth);
}

/** Answers a request as its service would. `origin` is where Weft listens, if it has restarted since. */
export async function callBack(request, body: unknown, origin?: string) {
  const { origin: given, pathname, search } = new URL(request.body.callbackUrl);
  const response = await fetch(`${origin ?? given}${pathname}${search}`, {
    method: 'POST',
    body: JSON.stringify(body),
  });
  await response.text();
  return response.status;
}

/** Calls `helper` with its input `value`, goes through these nodes, and gives what the agent gave as `answer`. */
export function agentFlow(agent = {}, between = [], rest = {}) {
  const ask = { id: 'ask', type: 'agent', agent: 'helper', inputMapping: { value: '$.value' } };
  return chain(
    [
      { ...ask, outputMapping: { answer: '$.output' }, ...agent },
      ...between,
      { id: 'done', type: 'end', output: { answer: '$.answer' } },
    ],
    { stateSchema: { value: { type: 'any' }, answer: { type: 'any' } }, ...rest },
  );
}
