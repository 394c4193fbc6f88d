import { required } from '../base/required.js';
import type { Entry, Ledger } from '../compiler/ledger.js';
import type { Program } from '../compiler/program.js';
import type { Prisma, Transaction } from '../db/database.js';

const entryColumns = {
  runId: true,
  nodeId: true,
  frame: true,
  position: true,
  entry: true,
  entryNumber: true,
} as const;

export type EntryRow = Prisma.StepGetPayload<{ select: typeof entryColumns }>;

/** The steps that made entries, in the order in which they made them. */
export function selectEntries(tx: Transaction, where: Prisma.StepWhereInput): Promise<EntryRow[]> {
  return tx.step.findMany({
    where: { AND: [where, { entryNumber: { not: null } }] },
    select: entryColumns,
    orderBy: { entryNumber: 'asc' },
  });
}

export function applyEntry(program: Program, ledger: Ledger, row: EntryRow, entry: Entry): void {
  ledger.apply(required(program.nodes.get(row.nodeId)), row.frame, row.position, entry);
}
