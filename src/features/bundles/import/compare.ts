import { type Json, type JsonObject, isJsonObject } from '../../../base/json.js';
import { sortedBy } from '../../../base/sorted-by.js';
import type { Transaction } from '../../../db/database.js';
import { referencesOf } from '../../../ir/check.js';
import { selectCases } from '../../cases/store.js';
import type { RequestContext } from '../../context.js';
import { findChildren } from '../../workflows/children.js';
import { selectDraftIr } from '../../workflows/drafts.js';
import { selectLinked } from '../../workflows/linked.js';
import type { Workflow } from '../../workflows/workflows.js';
import type { BundledChild } from '../format.js';

/** The order of keys counts, since it shows in outputs, forms and prompts. A stored `id` need not be the key. */
function isSameIr(stored: Json, given: JsonObject, { key }: Workflow): boolean {
  return isJsonObject(stored) && JSON.stringify({ ...stored, id: key }) === JSON.stringify(given);
}

export async function hasDraft(tx: Transaction, workflow: Workflow, ir: JsonObject): Promise<boolean> {
  return isSameIr(await selectDraftIr(tx, workflow), ir, workflow);
}

export async function hasCases(tx: Transaction, { id }: Workflow, cases: JsonObject[]): Promise<boolean> {
  return JSON.stringify(await selectCases(tx, id)) === JSON.stringify(sortedBy(cases, ({ name }) => name as string));
}

/** Whether publishing this IR now would give the live version again, down to the versions of its children. */
export async function isLive(ctx: RequestContext, tx: Transaction, workflow: Workflow, ir: JsonObject) {
  if (workflow.liveVersionId === null) return false;
  const { programId } = await tx.version.findUniqueOrThrow({ where: { id: workflow.liveVersionId } });
  const live = await selectLinked(tx, programId);
  if (!isSameIr(live.ir, ir, workflow)) return false;
  const { links } = await findChildren(ctx, tx, workflow.workspaceId, referencesOf(ir, ctx.language));
  return live.links.every((was) => links.some((now) => now.version === was.version && now.versionId === was.versionId));
}

/** How a workflow falls short of the bundle's child of the same key, as a clause. Other versions may exist beside. */
export async function findDifference(
  tx: Transaction,
  workflow: Workflow,
  { live, versions }: BundledChild,
): Promise<string | undefined> {
  const stored = await tx.version.findMany({
    where: { workflowId: workflow.id, number: { in: versions.map(({ version }) => version) } },
  });
  for (const { version, ir } of versions) {
    const found = stored.find(({ number }) => number === version);
    if (!found) return `has no version ${version}`;
    if (!isSameIr((await selectLinked(tx, found.programId)).ir, ir, workflow))
      return `has another IR as version ${version}`;
    if (version === live && found.id !== workflow.liveVersionId) return `does not have ${version} live`;
  }
  return undefined;
}
