import type { Batch } from './batches.js';

// Few, since each may be megabytes.
const PROGRAMS_AT_ONCE = 100;

/**
 * Deletes the programs that deleted workflows have left. One that another program names as its child stays as long as
 * that does, since masking the caller's traces needs it. The batch sees every tenant: no tenant may delete a program.
 */
export async function collectPrograms(batch: Batch, tenantId: string): Promise<void> {
  for (let deleted = 1; deleted > 0;) {
    deleted = await batch(
      (tx) => tx.$executeRaw`
        DELETE FROM programs WHERE id = ANY(ARRAY(
          SELECT id FROM programs
          WHERE tenant_id = ${tenantId}
            AND NOT EXISTS (SELECT FROM versions WHERE program_id = programs.id)
            AND NOT EXISTS (SELECT FROM runs WHERE program_id = programs.id)
            AND id NOT IN (
              SELECT link ->> 'programId' FROM programs, json_array_elements(convert_from(children, 'UTF8')::json) link
              WHERE tenant_id = ${tenantId}
            )
          LIMIT ${PROGRAMS_AT_ONCE}
        ))`,
    );
  }
}
