import { type Json, type JsonObject, encodeJson } from '../../base/json.js';
import type { Packer } from '../../db/blobs.js';
import { Prisma, type Run, type Statement } from '../../db/database.js';
import { NO_USAGE, addUsage } from '../../nodes/usage.js';
import { type Batch, type TracedEvent, type TracedStep, showsProgress } from './batch.js';
import { replyIdOf } from './replies.js';

/** The SQLSTATE with which `require_held` fails. */
export const RUN_LOST = 'WF001';

/**
 * The statements that open a commit, and fail it if the run is no longer in this epoch. The `UPDATE` is the fence: it
 * takes the row lock for the rest of the commit, where a plain check would let a stale worker's inserts through.
 */
export function writeBatch(run: Run, { steps, events, usage, runningMs }: Batch, packer: Packer): Statement[] {
  const { id, tenantId, epoch } = run;
  const stepRows = JSON.stringify(steps.map((step) => stepRow(run, step, packer)));
  const eventRows = JSON.stringify(events.map((event, index) => eventRow(id, event, index + 1)));
  const total = [...usage.values()].reduce(addUsage, NO_USAGE);

  const fenced = Prisma.sql`
    WITH fence AS (
      UPDATE runs SET
        last_event = last_event + ${events.length}::int,
        setbacks = CASE WHEN ${showsProgress(events)}::boolean THEN 0 ELSE setbacks END,
        running_ms = running_ms + ${runningMs}::float8,
        input_tokens = input_tokens + ${total.inputTokens}::float8,
        output_tokens = output_tokens + ${total.outputTokens}::float8,
        cost_usd = cost_usd + ${total.costUsd}::float8
      WHERE id = ${id} AND epoch = ${epoch} AND status = 'RUNNING'
      RETURNING last_event - ${events.length}::int AS events_before
    ), stored_steps AS (
      INSERT INTO steps SELECT step.* FROM fence, json_populate_recordset(NULL::steps, ${stepRows}::json) step
      ON CONFLICT (run_id, number) DO UPDATE SET
        input = coalesce(excluded.input, steps.input),
        reused = excluded.reused,
        (status, attempts, misfits, finished_at, outcome, entry, entry_number, exit, error_code) = (
          excluded.status, excluded.attempts, excluded.misfits, excluded.finished_at, excluded.outcome, excluded.entry,
          excluded.entry_number, excluded.exit, excluded.error_code)
    ), stored_events AS (
      INSERT INTO events (tenant_id, run_id, sequence, type, at, step_number, node_id, attempt, text, reply_id, replaces)
      SELECT ${tenantId}, ${id}, events_before + sequence, type, at, step_number, node_id, attempt, text, reply_id, replaces
      FROM fence, json_populate_recordset(NULL::events, ${eventRows}::json)
    )
    SELECT require_held(EXISTS (SELECT FROM fence))`;
  return usage.size > 0 ? [fenced, addToSteps(id, usage)] : [fenced];
}

/** Apart from the rest of a step's row, since usage may be committed without a checkpoint. */
function addToSteps(runId: string, usage: Batch['usage']): Statement {
  const rows = JSON.stringify([...usage].map(([number, used]) => ({ number, ...used })));
  return Prisma.sql`
    UPDATE steps SET
      input_tokens = coalesce(input_tokens, 0) + "inputTokens",
      output_tokens = coalesce(output_tokens, 0) + "outputTokens",
      cost_usd = CASE WHEN input_tokens IS NULL THEN "costUsd" ELSE cost_usd + "costUsd" END
    FROM json_to_recordset(${rows}::json) used (number int, "inputTokens" float8, "outputTokens" float8, "costUsd" float8)
    WHERE run_id = ${runId} AND steps.number = used.number`;
}

function stepRow(run: Run, step: TracedStep, packer: Packer) {
  const { number, position, frame, visit, iteration, status, attempts, mocked, exit, outcome } = step;
  const packed = (value: Json | undefined) => (value === undefined ? undefined : byteaOf(packer.pack(value)));
  return {
    tenant_id: run.tenantId,
    run_id: run.id,
    number,
    position,
    frame,
    visit,
    iteration,
    status,
    attempts,
    mocked,
    reused: step.reused ?? false,
    exit,
    misfits: step.misfits,
    node_id: step.nodeId,
    started_at: step.startedAt && textOf(step.startedAt),
    finished_at: step.finishedAt && textOf(step.finishedAt),
    input: step.inputStored ? undefined : packed(step.input),
    outcome: packed(withoutGaps(outcome)),
    entry: packed(withoutGaps(step.entry)),
    entry_number: step.entryNumber,
    entries_seen: step.entriesSeen,
    error_code: outcome?.error?.code,
  };
}

function eventRow(runId: string, { type, at, step, attempt, text, replaces }: TracedEvent, sequence: number) {
  const encoded = text === undefined ? undefined : byteaOf(encodeJson(text));
  const isReply = type === 'REPLY';
  return {
    sequence,
    type,
    at: textOf(at),
    attempt,
    step_number: step.number,
    node_id: step.nodeId,
    text: encoded,
    reply_id: isReply ? replyIdOf(runId, step.number) : undefined,
    replaces: isReply ? replaces : undefined,
  };
}

let lastTime = { ms: NaN, text: '' };

/** Formatting a time costs more than the rest of a row, and neighbouring rows mostly have the same one. */
function textOf(at: Date): string {
  if (at.getTime() !== lastTime.ms) lastTime = { ms: at.getTime(), text: at.toISOString() };
  return lastTime.text;
}

/** The keys are Weft's own, so they may be assigned. */
function withoutGaps(record: Record<string, Json | undefined> | undefined): Json | undefined {
  let present: JsonObject | undefined;
  for (const key in record) if (record[key] !== undefined) (present ??= {})[key] = record[key];
  return present;
}

function byteaOf(bytes: Uint8Array): string {
  return `\\x${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('hex')}`;
}
