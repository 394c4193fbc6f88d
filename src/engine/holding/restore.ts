import type { CheckpointTuple } from '@langchain/langgraph-checkpoint';
import type { Json, JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { StepOutcome } from '../../compiler/host.js';
import { type Entry, Ledger } from '../../compiler/ledger.js';
import { type RunState, liveSteps } from '../../compiler/run-state.js';
import { Packer } from '../../db/blobs.js';
import type { Step, Transaction } from '../../db/database.js';
import type { Chat } from '../../nodes/node-type.js';
import { selectChat } from '../chat/open-turn.js';
import { Checkpointer } from '../checkpointer/checkpointer.js';
import { selectEntries, applyEntry } from '../entry-rows.js';
import { selectRecordings } from '../forks/recording-rows.js';
import type { TracedStep } from '../journal/batch.js';
import { runStateOf } from '../journal/journal-checkpointer.js';
import type { Recording } from '../recordings/recording.js';
import type { EngineServices } from '../services.js';
import { unpackAll, unpackInSlices } from '../unpack-all.js';
import type { Claim } from './claim.js';

const ENTRIES_AT_ONCE = 500;

/** A claimed run, back in memory. */
export interface Restored extends Claim {
  packer: Packer;
  ledger: Ledger;
  mocks: JsonObject;
  chat?: Chat;
  recordings?: Recording[];
  /** Whether it, or a run above or below it, has sensitive fields. */
  masked: boolean;
  checkpoint?: CheckpointTuple;
  /** Those that have begun and not ended. */
  steps: TracedStep[];
  /** How many the ledger has. */
  entries: number;
}

export async function restoreRun({ masks }: EngineServices, tx: Transaction, claim: Claim): Promise<Restored> {
  const { run, program } = claim;
  const packer = claim.packer ?? new Packer(run.tenantId, run.id);
  const chat = await selectChat(tx, run);
  const valueOf = await unpackAll(tx, [run.input, run.mocks, chat], packer);
  const ledger = new Ledger(program, required(valueOf<JsonObject>(run.input)));
  const restored = {
    ...claim,
    packer,
    ledger,
    mocks: valueOf<JsonObject>(run.mocks) ?? {},
    chat: valueOf<Chat>(chat),
    recordings: await selectRecordings(tx, run, packer),
    masked: await masks.apply(tx, run),
    steps: [],
    entries: 0,
  };

  const checkpointer = new Checkpointer(run.tenantId, (work) => work(tx));
  const checkpoint = claim.fresh ? undefined : await checkpointer.getTuple({ configurable: { thread_id: run.id } });
  const state = checkpoint && runStateOf(checkpoint.checkpoint);
  if (!state) return restored;
  return {
    ...restored,
    checkpoint,
    steps: await restoreSteps(tx, restored, state),
    entries: await restoreLedger(tx, restored, state),
  };
}

async function restoreLedger(tx: Transaction, { run, program, packer, ledger }: Restored, state: RunState) {
  const rows = await selectEntries(tx, { runId: run.id });
  const slices = unpackInSlices(tx, rows, { size: ENTRIES_AT_ONCE, columnsOf: (row) => [row.entry], packer });
  for await (const { slice, valueOf } of slices) {
    for (const row of slice) applyEntry(program, ledger, row, required(valueOf<Entry>(row.entry)));
    ledger.keepOnly(state);
  }
  return rows.length;
}

async function restoreSteps(tx: Transaction, { run, packer }: Restored, state: RunState): Promise<TracedStep[]> {
  const numbers = liveSteps(state).map((step) => step.number);
  const rows = await tx.step.findMany({ where: { runId: run.id, number: { in: numbers } } });
  const valueOf = await unpackAll(
    tx,
    rows.flatMap(({ input, outcome }) => [input, outcome]),
    packer,
  );
  return rows.map((row) => tracedStepOf(row, valueOf(row.input), valueOf<StepOutcome>(row.outcome)));
}

function tracedStepOf(row: Step, input: Json | undefined, outcome: StepOutcome | undefined): TracedStep {
  const { number, position, frame, nodeId, visit, iteration, status, attempts, mocked, entriesSeen } = row;
  return {
    number,
    position,
    frame,
    nodeId,
    visit,
    iteration,
    status,
    attempts,
    mocked,
    entriesSeen,
    misfits: row.misfits,
    startedAt: row.startedAt ?? undefined,
    input,
    inputStored: input !== undefined,
    outcome,
  };
}
