import semver from 'semver';
import { authorize, may } from '../../../access/ability.js';
import { UserError } from '../../../base/errors.js';
import { type JsonObject, isJsonObject } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import { sortedBy } from '../../../base/sorted-by.js';
import type { Transaction } from '../../../db/database.js';
import { referencesOf } from '../../../ir/check.js';
import { renameReferences } from '../../../ir/rename.js';
import { matching } from '../../arguments.js';
import { selectCases } from '../../cases/store.js';
import type { RequestContext } from '../../context.js';
import { findChildren } from '../../workflows/children.js';
import { selectDraftIr } from '../../workflows/drafts.js';
import { type Linked, selectLinked } from '../../workflows/linked.js';
import { type Workflow, findWorkflow } from '../../workflows/workflows.js';
import { BUNDLE_VERSION, type Bundle, type BundledChild } from '../format.js';
import { describeCapability } from './describe-capability.js';
import { type Gathered, gather } from './gather.js';
import { type Syntax, writeBundle } from './write-bundle.js';
import { refuseWrittenCredentials } from './written-credentials.js';

interface ExportInput {
  workflowId: string;
  /** `draft`, `live` or a number. */
  version?: string | null;
  syntax?: Syntax | null;
}

/** The text depends on nothing but what it describes: it has no id or time, and every list is sorted. */
export async function exportWorkflow(ctx: RequestContext, input: ExportInput): Promise<string | null> {
  authorize(ctx.actor, 'read', 'Workflow');
  authorize(ctx.actor, 'see', 'Capability');
  const workflow = await findWorkflow(ctx, input.workflowId);
  if (!workflow || workflow.deletedAt || !may(ctx.actor, 'read', 'Workflow', workflow)) return null;

  const bundle = await ctx.transaction(async (tx) => {
    const root = await selectRoot(ctx, tx, workflow, input.version ?? 'draft');
    return assemble(ctx, tx, workflow, root, await gather(ctx, tx, root));
  });
  return writeBundle(bundle, input.syntax ?? 'JSON', ctx.limits);
}

async function selectRoot(ctx: RequestContext, tx: Transaction, workflow: Workflow, wanted: string): Promise<Linked> {
  if (wanted === 'draft') {
    const ir = await selectDraftIr(tx, workflow);
    if (!isJsonObject(ir)) throw new UserError('IR_INVALID', 'The draft is not an object, so it is no workflow.');
    return { ir, links: (await findChildren(ctx, tx, workflow.workspaceId, referencesOf(ir, ctx.language))).links };
  }
  const which = wanted === 'live' ? { id: workflow.liveVersionId ?? '' } : { number: matching(wanted) };
  const version = await tx.version.findFirst({ where: { workflowId: workflow.id, ...which } });
  if (version) return selectLinked(tx, version.programId);
  const lacked = wanted === 'live' ? 'live version' : 'such version';
  throw new UserError('NOT_FOUND', `The workflow "${workflow.key}" has no ${lacked}.`, 'version');
}

async function assemble(
  ctx: RequestContext,
  tx: Transaction,
  workflow: Workflow,
  root: Linked,
  { versions, live, capabilities }: Gathered,
): Promise<Bundle> {
  const keys = assignKeys(workflow, versions);
  const keyOf = (workflowId: string) => required(keys.get(workflowId));
  const numberOf = (versionId: string) => required(versions.get(versionId)).number;

  function portable({ ir, links }: Linked, { id, key }: Workflow): JsonObject {
    refuseWrittenCredentials(ir, `"${key}"`, ctx.language);
    const linked = new Map(links.map((link) => [link.key, keyOf(link.workflowId)]));
    const renamed = renameReferences(ir, ctx.language, ({ kind, name }) =>
      kind === 'workflow' ? (linked.get(name) ?? name) : name,
    );
    return { ...renamed, id: keyOf(id) };
  }

  const children: BundledChild[] = [];
  for (const [id, key] of keys) {
    const own = [...versions.values()].filter((version) => version.workflow.id === id);
    if (own.length === 0) continue;
    const bundled = own.map((version) => {
      const unpinned = version.links.filter((link) => link.version === null);
      const links = unpinned.map((link) => ({ key: keyOf(link.workflowId), version: numberOf(link.versionId) }));
      return {
        version: version.number,
        links: links.length > 0 ? sortedBy(links, (link) => link.key) : undefined,
        ir: portable(version, version.workflow),
      };
    });
    const liveId = live.get(id);
    children.push({
      key,
      live: liveId && numberOf(liveId),
      versions: bundled.toSorted((a, b) => semver.compare(a.version, b.version)),
      cases: id === workflow.id ? undefined : await selectCases(tx, id),
    });
  }

  const described = [...capabilities.values()].map(({ kind, name, stored, workflowId, mcpServer }) => ({
    kind,
    name,
    ...(stored && describeCapability(stored, { workflow: workflowId && keyOf(workflowId), mcpServer })),
  }));
  return {
    bundleVersion: BUNDLE_VERSION,
    workflow: portable(root, workflow),
    cases: await selectCases(tx, workflow.id),
    children: sortedBy(children, ({ key }) => key),
    capabilities: sortedBy(described, ({ kind, name }) => `${kind} ${name}`),
  };
}

/** Agents bring in workflows of other workspaces. One whose key is taken in the bundle gets a number after it. */
function assignKeys(root: Workflow, versions: Gathered['versions']): Map<string, string> {
  const workflows = [root, ...[...versions.values()].map(({ workflow }) => workflow)];
  const isAway = ({ workspaceId }: Workflow) => Number(workspaceId !== root.workspaceId);
  const taken = new Set(workflows.map(({ key }) => key));
  const keys = new Map<string, string>();
  for (const { id, key } of workflows.toSorted((a, b) => isAway(a) - isAway(b))) {
    if (keys.has(id)) continue;
    let free = key;
    if ([...keys.values()].includes(key)) for (let count = 2; taken.has(free); count++) free = `${key}_${count}`;
    taken.add(free);
    keys.set(id, free);
  }
  return keys;
}
