import assert from 'node:assert';
import { type GraphQLObjectType, type GraphQLSchema, getNamedType, isLeafType, isRequiredArgument } from 'graphql';

/** Their values follow the reader's own use, or what a later release may add. */
const CHANGING = ['ApiKey.lastUsedAt', 'Workspace.permissions'];

/** Asks for all that the API shows of the tenant's stored data, and gives each query with its answer. */
export async function readEverything(weft, schema: GraphQLSchema, base) {
  /** Each plain field of the type, and those of the objects that `more` selects. */
  function all(name: string, more = '') {
    const fields = Object.values((schema.getType(name) as GraphQLObjectType).getFields())
      .filter(({ type, args }) => isLeafType(getNamedType(type)) && !args.some(isRequiredArgument))
      .filter((field) => !CHANGING.includes(`${name}.${field.name}`));
    return `{ ${[...fields.map((field) => field.name), more].join(' ').trim()} }`;
  }
  const list = (field: string, name: string, more = '', first = 30) =>
    `${field}(first: ${first}) { nodes ${all(name, more)} pageInfo { hasNextPage } }`;

  const outcome = `error ${all('RunError')} usage ${all('Usage')}`;
  const changes = `stateChanges ${all('StateChange')} branches ${all('BranchDecision')}`;
  const workflow = [
    'draft { ir revision } liveVersion { version }',
    `canary ${all('Canary')}`,
    list('versions', 'WorkflowVersion'),
    list('cases', 'Case'),
    list('schedules', 'Schedule'),
  ];
  const run = [
    `${outcome} version { version } parent { id } forkedFrom { id } startedBy { id }`,
    `pendingApprovals ${all('Approval')}`,
    list('steps', 'Step', `${outcome} ${changes} childRun { id }`),
  ];
  const inWorkspace = (selection: string) => `workspace(id: "${weft.workspaceId}") ${selection}`;
  const { workspace } = await weft.query(`{ ${inWorkspace('{ runs(first: 100) { nodes { id } } }')} }`);

  const selections = [
    `viewer { tenant ${all('Tenant')} }`,
    list('members', 'Member', 'grants { role }'),
    list('apiKeys', 'ApiKey'),
    list('auditLog', 'AuditEntry', 'actor { id }', 200),
    list('models', 'Model'),
    list('agents', 'Agent'),
    list('connections', 'Connection'),
    `knowledgeBase(id: "${base.id}") ${all('KnowledgeBase', list('documents', 'Document'))}`,
    `knowledgeSearch(knowledgeBaseId: "${base.id}", query: "car park", topK: 1) { documentName text }`,
    list('conversations', 'Conversation', list('messages', 'Message')),
    inWorkspace(all('Workspace', list('workflows', 'Workflow', workflow.join(' ')))),
    ...workspace.runs.nodes.map(({ id }) => `run(id: "${id}") ${all('Run', run.join(' '))}`),
  ];
  const reads = [];
  for (const query of selections.map((selection) => `{ ${selection} }`))
    reads.push({ query, data: await weft.query(query) });
  assert(!JSON.stringify(reads).includes('"hasNextPage":true'), 'A list is longer than its page');
  return reads;
}
