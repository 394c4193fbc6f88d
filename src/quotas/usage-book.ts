import { setTimeout as delay } from 'node:timers/promises';
import { ensure } from '../base/ensure.js';
import type { Logger } from '../base/log.js';
import type { DailyUsage, Database, Transaction } from '../db/database.js';

const AFTER_DATABASE_ERROR_MS = 500;

/**
 * Adds calls to the daily totals, at once but beside the caller: a reply that has been paid for must not fail because
 * the database is away. A tenant has one write under way, and the calls that end meanwhile share the next.
 */
export class UsageBook {
  /** By tenant: the entries whose write has not begun. */
  readonly #open = new Map<string, DailyUsage[]>();
  /** By tenant: its last write. */
  readonly #last = new Map<string, Promise<void>>();
  #closing = false;

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
  ) {}

  add(entry: DailyUsage): void {
    ensure(this.#open, entry.tenantId, () => this.#queueWrite(entry.tenantId)).push(entry);
  }

  /** Resolves once all that has been added for the tenant so far is stored. */
  async settled(tenantId: string): Promise<void> {
    await this.#last.get(tenantId);
  }

  async close(): Promise<void> {
    this.#closing = true;
    await Promise.all(this.#last.values());
  }

  #queueWrite(tenantId: string): DailyUsage[] {
    const entries: DailyUsage[] = [];
    const written = this.settled(tenantId).then(async () => {
      this.#open.delete(tenantId);
      await this.#write(tenantId, entries);
      if (this.#last.get(tenantId) === written) this.#last.delete(tenantId);
    });
    this.#last.set(tenantId, written);
    return entries;
  }

  async #write(tenantId: string, entries: DailyUsage[]): Promise<void> {
    let attempt: string | undefined;
    for (;;) {
      try {
        return await this.db.withTenant(tenantId, async (tx) => {
          if (attempt === undefined || !(await hasCommitted(tx, attempt))) attempt = await addUp(tx, entries);
        });
      } catch (error) {
        this.log.warn({ err: error, tenantId, calls: entries.length }, 'The usage of model calls could not be stored');
        if (this.#closing) return;
        await delay(AFTER_DATABASE_ERROR_MS);
      }
    }
  }
}

/** Gives the transaction's id. Rows are locked in one order, so that two processes cannot deadlock. */
async function addUp(tx: Transaction, entries: DailyUsage[]): Promise<string> {
  const [{ id }] = await tx.$queryRaw<[{ id: string }]>`
    INSERT INTO daily_usage AS total
      (tenant_id, day, workspace_id, workflow_id, model, calls, input_tokens, output_tokens, cost_usd, unpriced_calls)
    SELECT "tenantId", day, "workspaceId", "workflowId", model,
      sum(calls), sum("inputTokens"), sum("outputTokens"), sum("costUsd"), sum("unpricedCalls")
    FROM json_to_recordset(${JSON.stringify(entries)}::text::json) AS entry (
      "tenantId" text, day text, "workspaceId" text, "workflowId" text, model text,
      calls float8, "inputTokens" float8, "outputTokens" float8, "costUsd" float8, "unpricedCalls" float8)
    GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5
    ON CONFLICT (tenant_id, day, workspace_id, workflow_id, model) DO UPDATE SET
      calls = total.calls + excluded.calls,
      input_tokens = total.input_tokens + excluded.input_tokens,
      output_tokens = total.output_tokens + excluded.output_tokens,
      cost_usd = total.cost_usd + excluded.cost_usd,
      unpriced_calls = total.unpriced_calls + excluded.unpriced_calls
    RETURNING pg_current_xact_id()::text AS id`;
  return id;
}

/** A connection that is lost during COMMIT does not tell whether it happened. */
async function hasCommitted(tx: Transaction, id: string): Promise<boolean> {
  // A server that crashed may never have stored the id, and refuses to be asked about one that it has yet to give out.
  const [{ status }] = await tx.$queryRaw<[{ status: string | null }]>`
    SELECT CASE WHEN ${id}::text::xid8 < pg_current_xact_id() THEN pg_xact_status(${id}::text::xid8) END AS status`;
  if (status === 'in progress') throw new Error('The last attempt has not ended yet.');
  return status === 'committed';
}
