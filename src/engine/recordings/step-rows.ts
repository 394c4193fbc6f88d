import { ensure } from '../../base/ensure.js';
import { required } from '../../base/required.js';
import type { Program } from '../../compiler/program.js';
import { passesIn } from '../../compiler/run-state.js';
import type { Step, Transaction } from '../../db/database.js';
import type { Place } from './recording.js';

type Turns = { began: number | null; retried: number[]; ended: number | null };

export type StepRow = Omit<Step, 'input' | 'outcome' | 'entry'> & Turns & { hasParts: boolean };

/** By run, the steps that were not skipped. A step's turns are the numbers of its events. */
export async function selectSteps(tx: Transaction, runIds: string[]): Promise<Map<string, StepRow[]>> {
  const runId = { in: runIds };
  const steps = await tx.step.findMany({
    where: { runId, status: { not: 'SKIPPED' } },
    omit: { input: true, outcome: true, entry: true },
    orderBy: { number: 'asc' },
  });
  const turns = await tx.$queryRaw<(Turns & { step: string })[]>`
    SELECT run_id || '/' || step_number AS step,
      min(sequence) FILTER (WHERE type = 'STEP_STARTED') AS began,
      coalesce(array_agg(sequence ORDER BY sequence) FILTER (WHERE type = 'STEP_RETRYING'), '{}') AS retried,
      max(sequence) FILTER (WHERE type = 'STEP_FINISHED') AS ended
    FROM events WHERE run_id = ANY(${runIds}::text[]) AND type IN ('STEP_STARTED', 'STEP_RETRYING', 'STEP_FINISHED')
    GROUP BY run_id, step_number`;
  const parts = await tx.stepPart.groupBy({ by: ['runId', 'stepNumber'], where: { runId } });

  const turnsOf = new Map(turns.map(({ step, ...own }) => [step, own]));
  const withParts = new Set(parts.map((part) => `${part.runId}/${part.stepNumber}`));
  const byRun = new Map<string, StepRow[]>();
  for (const step of steps) {
    const id = `${step.runId}/${step.number}`;
    const own = turnsOf.get(id) ?? { began: null, retried: [], ended: null };
    ensure(byRun, step.runId, () => []).push({ ...step, ...own, hasParts: withParts.has(id) });
  }
  return byRun;
}

/** Gives the place of any of a run's steps, and the steps of the loops around it. */
export function placesOf(rows: StepRow[]) {
  const byNumber = new Map(rows.map((row) => [row.number, row]));
  return (row: StepRow, program: Program): { legs: Place; loops: StepRow[] } => {
    const around = passesIn(row.frame).map(({ loop, ...pass }) => ({ loop: required(byNumber.get(loop)), pass }));
    return {
      legs: [...around.map(({ loop, pass }) => ({ ...legOf(loop, program), ...pass })), legOf(row, program)],
      loops: around.map(({ loop }) => loop),
    };
  };
}

function legOf({ nodeId, visit, position }: StepRow, { nodes }: Program): Place[number] {
  const { graph, rank } = required(nodes.get(nodeId));
  const { heads } = required(graph.routes[rank]);
  const rounds = heads.map((head, index): [string, number] => [
    required(graph.nodes[head]).id,
    required(position.at(2 * (index - heads.length))),
  ]);
  return { nodeId, visit, rounds };
}
