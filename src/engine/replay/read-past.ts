import type { JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { Ending, StepOutcome } from '../../compiler/host.js';
import type { File, Run, Transaction } from '../../db/database.js';
import { usedBy } from '../../db/file-rows.js';
import type { Chat } from '../../nodes/node-type.js';
import { selectChat } from '../chat/open-turn.js';
import type { Engine } from '../engine.js';
import type { LoadedProgram } from '../programs.js';
import { type Found, readFamily } from '../recordings/read-family.js';
import type { Recording } from '../recordings/recording.js';
import { readIfFull } from '../trace/detail.js';
import { unpackAll } from '../unpack-all.js';

/** A finished run in memory, unmasked. */
export interface Past {
  run: Run;
  input: JsonObject;
  chat?: Chat;
  ending: Ending;
  files: File[];
  masked: boolean;
  /** The run itself, and then those below it. */
  scopes: { program: LoadedProgram; recordings: Recording[] }[];
}

/** Undefined if retention has come to it meanwhile. */
export async function readPast(tx: Transaction, engine: Engine, run: Run): Promise<Past | undefined> {
  const read = async () => [await readFull(tx, engine, run)];
  return (await readIfFull(tx, [run], ({ id }) => id, read))[0];
}

async function readFull(tx: Transaction, { programs, masks }: Engine, run: Run): Promise<Past> {
  const family = [run];
  for (let level = family; level.length > 0; family.push(...level)) {
    level = await tx.run.findMany({ where: { parentId: { in: level.map(({ id }) => id) } } });
  }
  const found = await readFamily(tx, programs, run, family);
  const loaded = await programs.loadAll(
    tx,
    family.map(({ programId }) => programId),
  );
  const rows = await tx.step.findMany({
    where: { runId: { in: family.map(({ id }) => id) }, status: { not: 'SKIPPED' } },
    select: { runId: true, number: true, input: true, outcome: true },
  });
  const rowOf = new Map(rows.map((row) => [`${row.runId}/${row.number}`, row]));
  const chat = await selectChat(tx, run);
  const valueOf = await unpackAll(tx, [
    run.input,
    run.outcome,
    chat,
    ...rows.flatMap((row) => [row.input, row.outcome]),
  ]);

  const scopes: Past['scopes'] = [];
  function addScope(programId: string, steps: Found[]): number {
    const recordings: Recording[] = [];
    const scope = scopes.push({ program: required(loaded.get(programId)), recordings }) - 1;
    for (const { facts, step, below } of steps) {
      const { input, outcome } = required(rowOf.get(`${step?.runId}/${step?.number}`));
      const child = facts.child && { ...facts.child, scope: addScope(facts.child.programId, below?.steps ?? []) };
      recordings.push({ ...facts, child, input: valueOf(input), outcome: valueOf<StepOutcome>(outcome) });
    }
    return scope;
  }
  addScope(run.programId, found);

  return {
    run,
    scopes,
    input: required(valueOf<JsonObject>(run.input)),
    chat: valueOf<Chat>(chat),
    ending: required(valueOf<Ending>(run.outcome)),
    files: await tx.file.findMany({ where: usedBy(run) }),
    masked: (await masks.ofRuns(tx, [run])).has(run.id),
  };
}
