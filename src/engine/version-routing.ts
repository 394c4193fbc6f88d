import { createHash } from 'node:crypto';
import type { Transaction, Workflow } from '../db/database.js';

type Release = Pick<Workflow, 'liveVersionId' | 'canaryVersionId' | 'canaryPercent'>;

/**
 * The version that a run gets when it names none. A key has a fixed place from 0 to 100 for as long as a canary lasts,
 * so raising the percentage only adds keys. Each canary deals the places anew, so the same callers are not always first.
 */
export function routeToVersion({ liveVersionId, canaryVersionId, canaryPercent }: Release, key: string): string | null {
  if (canaryVersionId === null) return liveVersionId;
  const place = (createHash('sha256').update(`${canaryVersionId} ${key}`).digest().readUInt32BE() / 2 ** 32) * 100;
  return place < (canaryPercent ?? 0) ? canaryVersionId : liveVersionId;
}

/** Without a key, the live version. Undefined for a workflow that has none. */
export async function selectRouted(
  tx: Transaction,
  workflowId: string,
  key?: string,
): Promise<{ workspaceId: string; versionId: string; programId: string } | undefined> {
  const select = { workspaceId: true, liveVersionId: true, canaryVersionId: true, canaryPercent: true };
  const workflow = await tx.workflow.findUnique({ where: { id: workflowId }, select });
  const versionId = workflow && (key === undefined ? workflow.liveVersionId : routeToVersion(workflow, key));
  if (!workflow || !versionId) return undefined;
  const { programId } = await tx.version.findUniqueOrThrow({ where: { id: versionId }, select: { programId: true } });
  return { workspaceId: workflow.workspaceId, versionId, programId };
}
