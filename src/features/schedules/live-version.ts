import { UserError } from '../../base/errors.js';
import type { Transaction } from '../../db/database.js';

export async function requireLiveVersion(
  tx: Transaction,
  workflowId: string,
): Promise<{ versionId: string; programId: string }> {
  const [live] = await tx.$queryRaw<{ versionId: string; programId: string }[]>`
    SELECT versions.id AS "versionId", program_id AS "programId"
    FROM workflows JOIN versions ON versions.id = live_version_id WHERE workflows.id = ${workflowId}`;
  if (live) return live;
  throw new UserError('NOT_PUBLISHED', 'A schedule runs the live version. Publish the workflow first.', 'workflowId');
}
