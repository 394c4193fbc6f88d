import type { JsonObject } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import type { StepOutcome } from '../../../compiler/host.js';
import { type Entry, Ledger } from '../../../compiler/ledger.js';
import type { Transaction } from '../../../db/database.js';
import type { Chat } from '../../../nodes/node-type.js';
import { unpackAll } from '../../unpack-all.js';
import { coveredLeaves } from './cover.js';
import { type FamilyCovers, declaredIn } from './family-covers.js';
import type { KnownValues } from './known-values.js';

/** A run with all the runs below it. Values pass up and down between them, so they share what is known. */
export interface Family {
  rootId: string;
  covers: FamilyCovers;
  known: KnownValues;
  /** By run, how far it has been read. */
  read: Map<string, { lastEvent: number; entryNumber: number }>;
}

type Member = { rootId: string; id: string; programId: string; lastEvent: number };

/** Reads the sensitive values that have come into these families since they were last read. */
export async function learnValues(tx: Transaction, families: Family[]): Promise<void> {
  const byRoot = new Map(families.map((family) => [family.rootId, family]));
  const members = await tx.$queryRaw<Member[]>`
    WITH RECURSIVE family AS (
      SELECT id AS root, id, program_id, last_event FROM runs WHERE id = ANY(${[...byRoot.keys()]}::text[])
      UNION ALL
      SELECT root, runs.id, runs.program_id, runs.last_event FROM family JOIN runs ON runs.parent_id = family.id
    )
    SELECT root AS "rootId", id, program_id AS "programId", last_event AS "lastEvent" FROM family`;
  const moved = new Map(
    members.flatMap(({ rootId, id, programId, lastEvent }) => {
      const family = required(byRoot.get(rootId));
      const read = family.read.get(id);
      if (read && read.lastEvent >= lastEvent) return [];
      const program = family.covers.programs.get(programId);
      // A callee's run that has started since the covers were made, and so after whatever is being masked was read.
      if (!program) return [];
      // The input of a chat's turn is complete only from its first event.
      const isNew = !read?.lastEvent;
      return [[id, { family, program, lastEvent, entryNumber: read?.entryNumber ?? 0, isNew }] as const];
    }),
  );

  const newIds = [...moved].filter(([, { isNew }]) => isNew).map(([id]) => id);
  const further = [...moved].flatMap(([runId, { isNew, entryNumber }]) =>
    isNew ? [] : { runId, entryNumber: { gt: entryNumber } },
  );
  const nodeIds = new Set(families.flatMap(({ covers }) => [...covers.origins.keys()].map(({ id }) => id)));
  const runs = await tx.run.findMany({ where: { id: { in: newIds } }, select: { id: true, input: true, chat: true } });
  const steps = await tx.step.findMany({
    where: { nodeId: { in: [...nodeIds] }, OR: [{ runId: { in: newIds } }, ...further] },
    select: { runId: true, nodeId: true, entryNumber: true, entry: true, outcome: true },
  });
  const valueOf = await unpackAll(tx, [
    ...runs.flatMap(({ input, chat }) => [input, chat]),
    ...steps.flatMap(({ entry, outcome }) => [entry, outcome]),
  ]);

  for (const { id, input, chat } of runs) {
    const { family, program } = required(moved.get(id));
    for (const secret of valueOf<Chat>(chat)?.secrets ?? []) family.known.add(secret);
    for (const ledger of [new Ledger(program, {}), new Ledger(program, required(valueOf<JsonObject>(input)))]) {
      for (const graph of program.graphs) {
        const initial = ledger.read({ frame: String(graph.index), graph }, graph.fields.keys());
        for (const leaf of coveredLeaves(initial, declaredIn(graph))) family.known.add(leaf);
      }
    }
  }
  for (const { runId, nodeId, entryNumber, entry, outcome } of steps) {
    const run = required(moved.get(runId));
    const { known, covers } = run.family;
    const node = required(run.program.nodes.get(nodeId));
    const { writes = null } = valueOf<Entry>(entry) ?? {};
    const { output = null } = valueOf<StepOutcome>(outcome) ?? {};
    for (const leaf of coveredLeaves(writes, declaredIn(node.graph))) known.add(leaf);
    for (const leaf of coveredLeaves(output, covers.origins.get(node))) known.add(leaf);
    moved.set(runId, { ...run, entryNumber: Math.max(run.entryNumber, entryNumber ?? 0) });
  }
  for (const [id, { family, lastEvent, entryNumber }] of moved) family.read.set(id, { lastEvent, entryNumber });
}
