import { type Json, decodeJson } from '../../base/json.js';
import type { StepOutcome } from '../../compiler/host.js';
import type { Packer } from '../../db/blobs.js';
import type { Run, Transaction } from '../../db/database.js';
import type { Facts, Recording } from '../recordings/recording.js';
import { unpackInSlices } from '../unpack-all.js';
import type { Planned } from './plan.js';

const ROWS_AT_ONCE = 1000;

/**
 * Gives a fork its own copy of what it reuses, so that it outlives the original. Values are copied as they are packed,
 * and large ones are shared: the fork uses every blob and file that the original's family does.
 */
export async function storeRecordings(
  tx: Transaction,
  { id, tenantId }: Run,
  { planned, edit, familyIds }: { planned: Planned[]; edit: Uint8Array | null; familyIds: string[] },
): Promise<void> {
  for (let from = 0; from < planned.length; from += ROWS_AT_ONCE) {
    const rows = planned.slice(from, from + ROWS_AT_ONCE).map(({ scope, facts, values }, index) => ({
      number: from + index,
      scope,
      facts: JSON.stringify(facts),
      ...(values === 'edit'
        ? { source: values }
        : values && { source: values.table, run: values.runId, at: values.number }),
    }));
    await tx.$executeRaw`
      INSERT INTO recordings (tenant_id, run_id, number, scope, facts, input, outcome)
      SELECT ${tenantId}, ${id}, given.number, given.scope, convert_to(given.facts, 'UTF8'), copied.input,
        CASE WHEN source = 'edit' THEN ${edit}::bytea ELSE copied.outcome END
      FROM json_to_recordset(${JSON.stringify(rows)}::json)
        AS given (number int, scope int, facts text, source text, run text, at int)
      LEFT JOIN LATERAL (
        SELECT input, outcome FROM steps WHERE source = 'steps' AND run_id = run AND number = at
        UNION ALL
        SELECT input, outcome FROM recordings WHERE source = 'recordings' AND run_id = run AND number = at
      ) copied ON true`;
  }
  await tx.$executeRaw`
    INSERT INTO blob_uses (tenant_id, run_id, hash)
    SELECT DISTINCT tenant_id, ${id}, hash FROM blob_uses WHERE run_id = ANY(${familyIds}::text[])
    ON CONFLICT DO NOTHING`;
  await tx.$executeRaw`
    INSERT INTO file_uses (tenant_id, run_id, file_id)
    SELECT tenant_id, ${id}, file_id FROM file_uses WHERE run_id = ANY(${familyIds}::text[])
    ON CONFLICT DO NOTHING`;
}

/** Undefined, and no query, for a run that has nothing on record. */
export async function selectRecordings(tx: Transaction, run: Run, packer: Packer): Promise<Recording[] | undefined> {
  if (run.recordScope === null) return undefined;
  const rows = await tx.recording.findMany({ where: { runId: run.rootId ?? run.id, scope: run.recordScope } });
  const recordings: Recording[] = [];
  const slices = unpackInSlices(tx, rows, { size: ROWS_AT_ONCE, columnsOf: (row) => [row.input, row.outcome], packer });
  for await (const { slice, valueOf } of slices) {
    for (const { facts, input, outcome } of slice) {
      recordings.push({
        ...decodeJson<Facts>(facts),
        input: valueOf<Json>(input),
        outcome: valueOf<StepOutcome>(outcome),
      });
    }
  }
  return recordings;
}
