import type { Json } from '../../base/json.js';
import type { Packer } from '../../db/blobs.js';
import type { Run } from '../../db/database.js';
import { unpackAll } from '../unpack-all.js';
import type { Journal } from './journal.js';

/** The recorded parts of a run's steps. A part without a result is an intent. */
export interface PartStore {
  /** It waits its turn among the commits, and so misses none that an earlier attempt began. */
  read(stepNumber: number): Promise<Map<string, Json | undefined>>;
  write(stepNumber: number, name: string, result?: Json): Promise<void>;
}

export function createPartStore(journal: Journal, { id: runId, tenantId }: Run, packer: Packer): PartStore {
  return {
    async read(stepNumber) {
      const parts = new Map<string, Json | undefined>();
      await journal.commit(async (tx) => {
        const rows = await tx.stepPart.findMany({ where: { runId, stepNumber } });
        const results = rows.map((row) => row.result);
        const valueOf = await unpackAll(tx, results, packer);
        for (const row of rows) parts.set(row.name, valueOf(row.result));
      });
      return parts;
    },
    write(stepNumber, name, value) {
      const key = { runId, stepNumber, name };
      const result = value === undefined ? null : packer.pack(value);
      return journal.commit((tx) =>
        tx.stepPart.upsert({
          where: { runId_stepNumber_name: key },
          create: { ...key, tenantId, result },
          update: { result },
          select: { name: true },
        }),
      );
    },
  };
}
