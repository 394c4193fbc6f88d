import { randomUUID } from 'node:crypto';
import { chain } from '../support/flows.js';

export const call = (id: string, rest = {}) => ({ id, type: 'tool', toolName: id, timeoutMs: 600_000, ...rest });

/** Registers a tool whose route has its name. A `GET` is idempotent, and a `POST` is not. */
export async function addTool(weft, tools, method: 'GET' | 'POST', name: string, route: unknown = { ok: true }) {
  tools.route(`/${name}`, route);
  await weft.registerTool(tools.tool(name, `${method} /${name}`));
}

/** Goes through these nodes, and gives the last one's `result`, or `{ branch: 'error' }` if that fails. */
export function flowOf(...nodes) {
  const last = { outputMapping: { result: '$.result' }, errorNext: 'failed', ...nodes.at(-1) };
  const ends = [
    { id: 'done', type: 'end', output: { result: '$.result' } },
    { id: 'failed', type: 'end', output: { branch: 'error' } },
  ];
  return chain([...nodes.slice(0, -1), last, ...ends], { id: `flow_${randomUUID()}` });
}

/** Two branches that join at the end. */
export function forkOf(left, right) {
  const nodes = [
    { id: 'start', type: 'start', next: [left.id, right.id] },
    { ...left, next: 'done' },
    { ...right, next: 'done' },
    { id: 'done', type: 'end' },
  ];
  return { id: `fork_${randomUUID()}`, name: 'Fork', nodes };
}

export const keysSentTo = (tools, name: string) =>
  tools.callsTo(`/${name}`).map(({ headers }) => headers['idempotency-key']);

export const countingUp = (length: number) => Array.from({ length }, (_, index) => index + 1);
