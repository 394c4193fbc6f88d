import { UserError, messageOf } from '../../base/errors.js';
import { readRemoteSettings } from '../settings.js';

const TIMEOUT_MS = 300_000;
/** Failures that say nothing of the request, so the same command may succeed later. */
const PASSING = new Set(['INTERNAL_SERVER_ERROR', 'RATE_LIMITED']);

export interface WorkspaceOption {
  workspace?: string;
}

/** One workspace of a running Weft. */
export interface Remote {
  workspaceId: string;
  ask<Data>(this: void, query: string, variables: object): Promise<Data>;
}

interface Answer<Data> {
  data?: Data;
  errors?: { message: string; extensions?: { code?: string } }[];
}

interface Workspaces {
  nodes: { id: string; name: string }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export async function connect(options: WorkspaceOption): Promise<Remote> {
  const { url, key, workspace } = readRemoteSettings(process.env);
  const unavailable = (why: string) => new UserError('SERVER_UNAVAILABLE', `${url} ${why}`);

  async function ask<Data>(query: string, variables: object): Promise<Data> {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${key}` },
      body: JSON.stringify({ query, variables }),
      // The key and the workflow go to the address that was set, and to no other.
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error: Error) => {
      const cause = error.cause instanceof AggregateError ? (error.cause.errors[0] as unknown) : error.cause;
      throw unavailable(`cannot be reached: ${messageOf(cause ?? error)}. Check WEFT_URL.`);
    });
    const answer = (await response.json().catch(() => null)) as Answer<Data> | null;
    const [error] = Array.isArray(answer?.errors) ? answer.errors : [];
    if (!error && answer?.data) return answer.data;
    if (!error) throw unavailable(`answered with the status ${response.status} and no GraphQL. Check WEFT_URL.`);

    const code = error.extensions?.code ?? 'REFUSED';
    if (PASSING.has(code) || response.status >= 500) throw unavailable(`failed: ${error.message}`);
    throw new UserError(code, code === 'UNAUTHENTICATED' ? `${url} does not accept WEFT_API_KEY.` : error.message);
  }

  return { ask, workspaceId: await findWorkspace(ask, options.workspace ?? workspace) };
}

/** By its name or id. A key that reaches only one need not say. */
async function findWorkspace(ask: Remote['ask'], wanted: string | undefined): Promise<string> {
  const query = `query ($after: String) {
    workspaces(after: $after) { nodes { id name } pageInfo { hasNextPage endCursor } }
  }`;
  const all: Workspaces['nodes'] = [];
  for (let after = null, more = true; more;) {
    const { workspaces }: { workspaces: Workspaces } = await ask(query, { after });
    all.push(...workspaces.nodes);
    ({ endCursor: after, hasNextPage: more } = workspaces.pageInfo);
  }

  const [found, another] = all.filter(({ id, name }) => wanted === undefined || wanted === id || wanted === name);
  if (found && !another) return found.id;
  const problem = wanted === undefined ? 'Name a workspace with --workspace' : `There is no workspace "${wanted}"`;
  const names = all.map(({ name }) => `"${name}"`).join(', ');
  throw new UserError('NOT_FOUND', `${problem}. The key reaches ${names || 'none'}.`);
}
