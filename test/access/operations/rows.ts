import { mutationText } from '../../support/client.js';
import { approvalFlow, echoFlow } from '../../support/flows.js';

/** Who may, by the least role that does. Each list is written out here, apart from the roles in src/. */
export const admins = ['admin'];
export const developers = [...admins, 'developer'];
export const configurators = [...developers, 'configurator'];
export const readers = [...configurators, 'viewer'];
export const members = [...readers, 'runner', 'approver'];

export interface Row {
  /** The roles that succeed with a key for the whole tenant, and `operator` if the operator does. */
  allowed: string[];
  /** `none`: it is for callers who have none yet. `session`: it is for every member, and for no key. `allowed` is then empty. */
  credential?: 'none' | 'session';
  /** A key for one workspace is refused, whatever its role. */
  tenantWide?: boolean;
  /** Its target belongs to no workspace, so a key for any of them reaches it. */
  shared?: boolean;
  /** Makes what the operation acts on, in the main workspace, and gives its id. Without it, the operation takes none. */
  target?(weft): Promise<string> | string;
  /** The operation's text and variables. */
  request(id: string, caller): [string, object?];
  /** For a mutation: the action of its audit entry, or null if it stores nothing. */
  audit?: string | null;
}

export const mutation = (name: string, input: object): [string, object] => [mutationText(name), { input }];

export const unique = () => crypto.randomUUID();
export const aWorkspace = (weft) => weft.workspaceId;
export const aWorkflow = async (weft) => (await weft.publish(echoFlow({ id: unique() }))).id;

export async function waitingRun(weft) {
  const workflow = await weft.publish({ ...approvalFlow(), id: unique() });
  return workflow.start().untilWaiting();
}
